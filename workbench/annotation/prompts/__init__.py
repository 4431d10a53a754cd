"""Tasks with their scales, personas, and the prompts that a design makes of them."""
