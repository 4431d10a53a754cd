"""Values as text and back: as they are shown, as users type them, and as JSON."""
