"""Past sessions, read from a harness's transcripts or from DD's footprints."""
