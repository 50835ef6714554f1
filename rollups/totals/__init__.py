"""The stored totals. Each module applies changes in laptops' contributions to one kind, under the pipeline's lock."""
