"""What people may ask about an automated decision: an explanation, a review by a person, and erasure."""
