"""SimCraft's speed, memory and time to learn. See docs/performance.md."""
