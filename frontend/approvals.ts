/** The approver's pages. No key decides by itself: `a` and `r` only go to where Enter, or a comment and Enter, does. */

import { startConfirmation, startRequest } from "./inbox/decide.ts";
import { keepClearOfDock } from "./inbox/dock.ts";
import { startList } from "./inbox/list.ts";

keepClearOfDock();
if (document.getElementById("requests")) startList();
if (document.getElementById("rejecting")) startRequest();
if (document.getElementById("confirming")) startConfirmation();
