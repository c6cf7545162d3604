"""Any chat model as the witness. It gets the media and neutral questions, and never the text."""
