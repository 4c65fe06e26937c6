"""The rules of the model: tables in, tables out. docs/method.md states them in words."""
