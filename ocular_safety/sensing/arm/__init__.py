"""What an arm senses: its joints, clouds without its own body, and contact."""
