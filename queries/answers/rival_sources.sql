-- One row if any provider has lines in two files. If none has, nothing can be replaced.
select provider from bill_lines group by provider having min(source_id) < max(source_id) limit 1
