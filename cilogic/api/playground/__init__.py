"""All that the playground offers, as plain data and functions. Nothing here needs a server or a process."""
