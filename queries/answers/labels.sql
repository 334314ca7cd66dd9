-- One row per label that a receipt has.
select distinct unnest(json_keys(document, 'labels')) as label from receipt_versions where is_latest order by label
