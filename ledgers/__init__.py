"""A made-up month, used by `auditor demo`."""
