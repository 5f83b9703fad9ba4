from rulewright.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.peers.plain_drf"
# With none of ours, the peer is as quick as DRF gets.
MIDDLEWARE = []
