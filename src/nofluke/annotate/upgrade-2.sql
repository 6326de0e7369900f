-- From version 1 to 2. A new project takes this step too.
BEGIN IMMEDIATE;

-- Of the items that can take another annotator, how many this person holds or has answered.
ALTER TABLE people ADD COLUMN open_seen INTEGER NOT NULL DEFAULT 0;
UPDATE people SET open_seen = (
    SELECT count(*) FROM assignments JOIN items ON items.id = item
    WHERE person = people.id AND state NOT IN ('undone', 'expired') AND taken < wanted
);

CREATE TRIGGER on_assignment AFTER INSERT ON assignments BEGIN
    UPDATE people SET open_seen = open_seen + (SELECT taken < wanted FROM items WHERE id = new.item)
    WHERE id = new.person;
END;

CREATE TRIGGER on_state AFTER UPDATE OF state ON assignments BEGIN
    UPDATE people SET open_seen = open_seen
        + ((old.state IN ('undone', 'expired')) - (new.state IN ('undone', 'expired')))
        * (SELECT taken < wanted FROM items WHERE id = new.item)
    WHERE id = new.person;
END;

CREATE TRIGGER on_room AFTER UPDATE OF taken, wanted ON items
WHEN (new.taken < new.wanted) != (old.taken < old.wanted) BEGIN
    UPDATE people SET open_seen = open_seen + (new.taken < new.wanted) - (old.taken < old.wanted)
    WHERE id IN (
        SELECT person FROM assignments
        WHERE item = new.id AND state != 'undone' AND state != 'expired'
    );
END;

PRAGMA user_version = 2;
COMMIT;
