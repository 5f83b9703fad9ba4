"""What is known of some content before it goes live: findings, guarantees, its impact, and a replay of real calls."""
