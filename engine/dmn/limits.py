"""The named limits. Each lies well above real use; past it, the answer is a quick and clear error."""

# FEEL text
MAX_EXPRESSION_LENGTH = 200_000  # characters in one expression or cell
MAX_NESTING = 250  # levels in an expression, where each operator of a chain counts, or in a value

# One call
MAX_STEPS = 1_500_000  # a step is about one operator evaluated, or one item of a list visited
MAX_RECURSION = 500  # function calls in progress at once
MAX_PATTERN_STEPS = 4_000_000  # all pattern matching together; a step is about one character tested

# Values
MAX_ITEMS = 500_000  # in a list or context, with all that is nested in it; 16 characters of text count as an item
MAX_STRING_LENGTH = 8_000_000
MAX_MARKS = 300  # accents and the like on one letter, in a text that is not in normal form
MAX_PATTERN_LENGTH = 10_000  # characters, with counted repeats such as a{50} written out
NUMBER_DIGITS = 34
MAX_EXPONENT = 6144  # with NUMBER_DIGITS, the IEEE 754 decimal128 that DMN prescribes
MAX_POWER_DIGITS = 500  # before the point, in the result of **
MAX_YEAR = 999_999_999

# Facts, at any depth. These lie far inside the limits of values, so that no ordinary calculation reaches those.
MAX_FACT_EXPONENT = 400  # a number is 0, or from 1e-400 to below 1e400 in size, as every float is
MAX_FACT_LENGTH = 1_000_000  # characters in a text
MAX_FACT_MARKS = 30  # accents and the like in a row, as in Unicode's stream-safe text
MAX_FACT_YEAR = 9_999  # either side of zero
MAX_FACT_DAYS = 7_305_000  # in a duration; like the next, it is 20,000 years
MAX_FACT_MONTHS = 240_000

# Models
MAX_FILE_BYTES = 128 * 1024 * 1024  # a model with all that it imports
MAX_XML_ELEMENTS = 4_000_000
MAX_RULES = 200_000  # in one table
MAX_COLUMNS = 500  # in one table
MAX_ENTRIES = 1_000  # in one boxed context
MAX_IMPORTS = 200  # models imported, directly or not
MAX_DECIMALS = 12  # that a number can be declared to have
MAX_UNIT_LENGTH = 20  # characters
MAX_FOLLOWED = 20_000_000  # parts of expressions visited to learn which fields the logic reads
MAX_PROBLEMS = 1_000  # reported for one model
MAX_FAULTS = 100  # reported for one call's facts

# Spreadsheets
MAX_SHEET_BYTES = 32 * 1024 * 1024  # unpacked, a workbook may have MAX_FILE_BYTES
MAX_PACKING = 100  # how many times larger a workbook may be when it is unpacked
MAX_SHEET_CELLS = 2_000_000  # in all sheets, with each cell of a merged range
MAX_SHEETS = 1_000  # sheets in a workbook, or tables in a sheet

# Analysis
MAX_ANALYSIS_BITS = 4_000_000_000  # a table's rules, times the different bounds in its columns
MAX_GAPS = 100  # listed for one table
MAX_FINDINGS = 1_000  # of any other kind, listed for one table
MAX_CHANGES = 1_000  # listed for two versions

# Holds
MAX_APPROVALS = 10
MAX_HOLD_DAYS = 366

# Proofs
MAX_PROVERS = 4  # child processes at work at once, for one parent
MAX_PROVER_BYTES = 2 * 1024**3  # the memory of each
