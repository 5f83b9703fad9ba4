"""What is known of some content before it goes live: findings, proofs of its guarantees, and a replay of real calls."""
