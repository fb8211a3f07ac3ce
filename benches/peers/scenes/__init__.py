"""The benchmark scenes, and one writer for each renderer's file format."""
