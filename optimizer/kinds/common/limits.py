"""The sizes past which a problem is refused. docs/limits.md lists them."""

MAX_SECONDS = 3_600
MAX_NAME = 200
MAX_FAULTS = 100
MAX_VIOLATIONS = 100

# Solvers count in 64-bit integers, so a number times its scale, summed over a whole problem, must fit in one.
MAX_DIGITS = 12
MAX_NUMBER = 10**MAX_DIGITS
MAX_PLACES = 9

MAX_NAMES = 20_000
MAX_PAIRS = 2_000_000
MAX_CHOICES = 250_000  # where each is a variable of CP-SAT
MAX_TASKS = 2_000
MAX_MACHINES = 1_000
MAX_PEOPLE = 1_000
MAX_DAYS = 366
MAX_SHIFTS = 50
MAX_ENTRIES = 100_000  # of cover, wishes, pins or a plan
MAX_STOPS = 1_000
MAX_VEHICLES = 1_000
MAX_ROADS = 25_000_000
