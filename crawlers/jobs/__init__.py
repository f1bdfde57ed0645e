"""A run, from queued to ended. catalog.history.runs stores its record.

queued      by the `schedule`, the admin pages or a command: `queueing`
started     by `scrapyd`, or by the command itself: `launch`
running     `crawling`, or `reindex_and_import`, each inside the frame of `begin_and_end`
cut short   on purpose: `stopping`. By a crash or a kill: `dead_jobs`
reported    `status`, and the `webhook`
"""
