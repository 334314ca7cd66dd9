"""All SQL, one named step a file."""
