"""The questions that follow an audit: intersections, Bennion's design, challenges and mitigations."""
