#!/usr/bin/env python
"""The same program as the `rulewright` command."""

from rulewright.command import main

if __name__ == "__main__":
    main()
