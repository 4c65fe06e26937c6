DELETE FROM fishway.source_tables WHERE table_name = {qualified};
DELETE FROM fishway.source_notes WHERE table_name = {qualified};
SELECT fishway.forget_origins({qualified});
