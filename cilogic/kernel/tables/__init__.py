"""Table steps. Each abbreviates one group of core steps for each entry of a table."""
