-- One round of deciding slices; it is run until none is undecided. Only a slice that counts replaces another.
update fates set is_live = true
where slice_id in (
    with unbeaten as (
        select slice_id from fates where is_live is null
        except
        select loser from rivalries join fates on fates.slice_id = winner where is_live is null
    ),

    -- Three bills can beat each other in a ring. Then the latest stays.
    latest as (
        select slice_id
        from fates join slices using (slice_id) join bill_files using (bill_id)
        where is_live is null and not exists (from unbeaten)
        qualify rank() over (order by exported_at desc, bill_sha256) = 1
    )

    from unbeaten union from latest
);

update fates set is_live = false, is_restated = replaced.is_restated
from (
    select if(slice_id = winner, loser, winner) as slice_id, not bool_and(totals_agree) as is_restated
    from (select *, unnest([winner, loser]) as slice_id from rivalries) join fates using (slice_id)
    where is_live
    group by all
) as replaced
where fates.slice_id = replaced.slice_id and fates.is_live is null;

select count(*) as undecided from fates where is_live is null;
