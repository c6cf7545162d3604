"""Print: receipts, invoices, labels, screenshots and the pages of documents."""
