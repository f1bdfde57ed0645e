"""Reaching the engine: the client, whole reads, bulk writes, its health, and the local one."""
