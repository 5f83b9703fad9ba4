"""A three-way merge of models: what a file changed, on top of what has changed in the draft.

    merged = merge(base, mine, theirs, resolve)

`mine` and `theirs` both stem from `base`. Where they changed one thing in two ways, `resolve` gets a
`MergeConflict` and says which side wins. The parts of the result bear the ids that they have in `theirs`.
"""

from contextlib import suppress

from dmn.document import Definitions, all_ids
from dmn.errors import Error
from dmn.merge.conflicts import Resolver
from dmn.merge.ids import with_ids_of, with_shared_additions
from dmn.merge.merger import Merger
from dmn.rename import rename


def merge(base: Definitions, mine: Definitions, theirs: Definitions, resolve: Resolver) -> Definitions:
    if theirs == base:
        return mine
    if mine == base:
        return theirs
    aligned = with_ids_of(base, theirs)
    mine = with_shared_additions(aligned, with_ids_of(base, mine, taken=all_ids(aligned)), known=all_ids(base))
    renamed_base, mine = follow_renames(base, mine, leader=aligned)
    renamed_base, others = follow_renames(renamed_base, aligned, leader=mine)
    merged = Merger(resolve).model(renamed_base, mine, others)
    return merged if aligned == theirs else with_ids_of(theirs, merged)


def follow_renames(base: Definitions, side: Definitions, *, leader: Definitions) -> tuple[Definitions, Definitions]:
    """Gives two models the names that a third has changed, so that a use which only one side added is renamed too."""
    old, own = _names(base), _names(side)
    for id, name in _names(leader).items():
        if id in old and name != old[id] == own.get(id):
            # Where the name is taken, the merged model has a located problem.
            with suppress(Error):
                base, side = rename(base, id, name), rename(side, id, name)
    return base, side


def _names(model: Definitions) -> dict[str, str]:
    return {part.id: part.name for parts in (model.facts, model.decisions) for part in parts}
