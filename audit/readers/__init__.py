"""What a reply says. Nothing here knows which answer is the fair one."""
