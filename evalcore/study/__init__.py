"""What was read, the options of the analyses, and what they return. Importing this package loads nothing heavy."""
