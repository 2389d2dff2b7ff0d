-- One row: whether anything was collected or imported, as against only replayed.
select exists (from selections where run = 'live') or exists (from posts where is_imported)
