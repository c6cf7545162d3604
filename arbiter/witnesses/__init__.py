"""Local models: a case in, evidence out. The only home of torch."""
