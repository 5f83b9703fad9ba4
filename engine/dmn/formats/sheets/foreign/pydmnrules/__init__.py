"""Workbooks in the layout of pyDMNrules, whose tables run one after another and set the values of a glossary."""
