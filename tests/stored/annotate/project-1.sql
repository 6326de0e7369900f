-- A project of version 1. Its answers are scripted.
PRAGMA application_id = 1852206187;
PRAGMA user_version = 1;
PRAGMA journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE adjudications (
    id INTEGER PRIMARY KEY,
    item INTEGER NOT NULL REFERENCES items,
    -- NULL takes an earlier decision back.
    answer TEXT,
    comment TEXT NOT NULL,
    created REAL NOT NULL,
    guidelines INTEGER NOT NULL REFERENCES guidelines
);
INSERT INTO "adjudications" VALUES(1,2,'"neg"','Faint praise.',1.79819031176062703132e+09,2);
CREATE TABLE assignments (
    id INTEGER PRIMARY KEY,
    ticket TEXT NOT NULL UNIQUE,
    person INTEGER NOT NULL REFERENCES people,
    item INTEGER NOT NULL REFERENCES items,
    -- Only 'done' counts. 'late' came after others had filled the item.
    state TEXT NOT NULL CHECK (state IN ('open', 'expired', 'done', 'skipped', 'late', 'undone')),
    -- Whether output b was on the left. The answer is a, b or tie whatever the sides were.
    flipped INTEGER NOT NULL,
    issued REAL NOT NULL,
    expires REAL,
    answered REAL,
    -- Its place among the annotator's answers, for undo.
    turn INTEGER,
    answer TEXT,
    comment TEXT NOT NULL DEFAULT '',
    seconds REAL,
    guidelines INTEGER REFERENCES guidelines
);
INSERT INTO "assignments" VALUES(1,'xsfQicLgqkLvW1PEd5C71ZeGR7BSj2fb',2,4,'done',0,1.79819031156773447986e+09,1.7981921115679807663e+09,1.79819031158265471462e+09,NULL,'"pos"','',0.0,1);
INSERT INTO "assignments" VALUES(2,'6QhrX5oycCPmHH33sFIYFFvnEi7H_M8N',2,5,'undone',0,1.79819031158345890046e+09,1.79819211160719394683e+09,1.7981903116111352444e+09,NULL,'"pos"','',2.76763439178466796875e-02,1);
INSERT INTO "assignments" VALUES(3,'aBtyH9pIkbW0PYTZEQ92qiLBoDKIcosS',3,4,'done',0,1.79819031158720135689e+09,1.79819211158727884289e+09,1.79819031159700417517e+09,NULL,'"pos"','',0.0,1);
INSERT INTO "assignments" VALUES(4,'68TjYH0FzQ_hukeE0BDNRsslgIuRiPqc',3,5,'done',0,1.79819031159728193276e+09,1.79819211169530916217e+09,1.79819031169969415669e+09,1,'"neg"','',1.0241222381591796875e-01,1);
INSERT INTO "assignments" VALUES(5,'O9wfeB3LJuqwEeD5tYVcLod48YkQVwht',4,4,'done',0,1798190311.59911,1.79819211159916973112e+09,1.79819031160002136236e+09,NULL,'"pos"','',0.0,1);
INSERT INTO "assignments" VALUES(6,'E9qQh9GJgXkUMs-yBinkfduqOMVkcGmu',4,5,'done',0,1.79819031160020899773e+09,1.79819211173264408105e+09,1.79819031173492908481e+09,1,'"pos"','',1.34720087051391601562e-01,1);
INSERT INTO "assignments" VALUES(7,'M8dLPF1Bfr6BqvV6cqHvPwYpD5eOQhGa',2,1,'done',0,1.79819031161141109471e+09,1.79819211164657330511e+09,1.79819031165537095064e+09,2,'"pos"','',4.39598560333251953125e-02,1);
INSERT INTO "assignments" VALUES(8,'23yuIBEO9ctyjeONIBJIYbo5I2t3Rhaa',2,5,'done',0,1.79819031158345890046e+09,1.79819211163111805909e+09,1.79819031163920903205e+09,1,'"neg"','',5.57501316070556640625e-02,1);
INSERT INTO "assignments" VALUES(9,'3Sb6PbXXjx4SUB4EPxH-3TbDiLgA780d',2,2,'done',0,1.79819031165570378302e+09,1.79819211166726398466e+09,1.79819031167578268046e+09,3,'"pos"','',2.00788974761962890625e-02,1);
INSERT INTO "assignments" VALUES(10,'CqG1SdM5IC0_-tHUAEplR0e7fj5V9Lrn',2,3,'skipped',0,1.79819031167608928676e+09,1.79819211167936825754e+09,1798190311.69125,4,NULL,'Unsure.',1.51607990264892578125e-02,1);
INSERT INTO "assignments" VALUES(11,'pk9q2yKwEqswHUCBsFM9mAVH3OEuaGd1',3,1,'done',0,1.79819031169991731646e+09,1.79819211170766687394e+09,1.79819031171525478369e+09,2,'"pos"','',1.5337467193603515625e-02,1);
INSERT INTO "assignments" VALUES(12,'9gquA4A_13VWdluQnpASavIP8l8xe9UZ',3,2,'done',0,1.79819031171560311322e+09,1.79819211172374129295e+09,1.79819031172775053973e+09,3,'"neg"','',1.2147426605224609375e-02,1);
INSERT INTO "assignments" VALUES(13,'HHFOZsq7Z4dJ3XJBxnOiJu70Pifo5QEx',3,3,'expired',0,1.79819031172819685936e+09,1.79819211173115158083e+09,NULL,NULL,NULL,'',NULL,NULL);
INSERT INTO "assignments" VALUES(14,'ka3ahg3COFfp47FN-QH3m1A4uprin3C9',4,2,'done',0,1.79819031173511838911e+09,1.79819211173707699776e+09,1.79819031175447177888e+09,2,'"neg"','',1.9353389739990234375e-02,1);
INSERT INTO "assignments" VALUES(15,'gfcNPii3-eP7oIVz5ZB7VVtu7A_WINUq',4,3,'expired',0,1.79819031175479555123e+09,1.79819211175915670388e+09,NULL,NULL,NULL,'',NULL,NULL);
CREATE TABLE batch_tasks (
    key TEXT PRIMARY KEY,
    item INTEGER NOT NULL REFERENCES items,
    flipped INTEGER NOT NULL,
    guidelines INTEGER NOT NULL REFERENCES guidelines
);
INSERT INTO "batch_tasks" VALUES('kf17953a203d750b8',5,0,2);
INSERT INTO "batch_tasks" VALUES('k925521e85f425d0f',3,0,2);
CREATE TABLE guidelines (
    version INTEGER PRIMARY KEY,
    markdown TEXT NOT NULL,
    created REAL NOT NULL
);
INSERT INTO "guidelines" VALUES(1,'',1.7981903114995257854e+09);
INSERT INTO "guidelines" VALUES(2,'Judge the *whole* sentence.',1.79819031176054096223e+09);
CREATE TABLE items (
    -- The order in which items are handed out.
    id INTEGER PRIMARY KEY,
    -- Its place in the input; NULL for a test question that is no part of the set being judged.
    position INTEGER,
    name TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('work', 'test', 'qualify')),
    -- All that an annotator may see: text, and maybe its title, context, tokens and outputs.
    content TEXT NOT NULL,
    -- Whose outputs those are.
    systems TEXT NOT NULL,
    document TEXT,
    gold TEXT,
    feedback TEXT NOT NULL,
    -- The rest follows from assignments and adjudications, and is kept for speed.
    wanted INTEGER NOT NULL,
    done INTEGER NOT NULL DEFAULT 0,
    taken INTEGER NOT NULL DEFAULT 0,
    returned INTEGER NOT NULL DEFAULT 0,
    disputed INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "items" VALUES(1,0,'1','work','{"text": "good \ud83d\ude42"}','[]',NULL,NULL,'',2,2,2,0,0);
INSERT INTO "items" VALUES(2,1,'2','work','{"text": "not bad"}','[]',NULL,NULL,'',3,3,3,1,1);
INSERT INTO "items" VALUES(3,2,'3','work','{"text": "dull"}','[]',NULL,NULL,'',2,0,0,4,1);
INSERT INTO "items" VALUES(4,NULL,'test-1','qualify','{"text": "superb"}','[]',NULL,'"pos"','Praise.',0,0,0,0,0);
INSERT INTO "items" VALUES(5,NULL,'test-2','test','{"text": "awful"}','[]',NULL,'"neg"','',0,0,0,0,0);
CREATE TABLE people (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    standing TEXT NOT NULL CHECK (standing IN ('owner', 'qualifying', 'active', 'failed', 'crowd')),
    -- NULL once revoked.
    token TEXT UNIQUE,
    -- Work items and test questions that they have answered or skipped.
    work INTEGER NOT NULL DEFAULT 0,
    tests INTEGER NOT NULL DEFAULT 0,
    -- How far they have looked through fresh and returned items.
    fresh_cursor INTEGER NOT NULL DEFAULT 0,
    returned_cursor INTEGER NOT NULL DEFAULT 0
, open_seen INTEGER NOT NULL DEFAULT 0);
INSERT INTO "people" VALUES(1,'owner','owner','sample-owner',0,0,0,0,0);
INSERT INTO "people" VALUES(2,'a','active','sample-a',3,1,5,0,1);
INSERT INTO "people" VALUES(3,'b','active',NULL,2,1,2,1,0);
INSERT INTO "people" VALUES(4,'c','active',NULL,1,1,2,1,0);
CREATE TABLE project (
    settings TEXT NOT NULL,
    -- Decides where each annotator's test questions fall.
    secret TEXT NOT NULL,
    -- Work items that can take another annotator.
    open_items INTEGER NOT NULL,
    -- How often an item has come back to the pool.
    returns INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "project" VALUES('{"task": "labels", "labels": ["pos", "neg"], "question": "Which label fits best?", "per_item": 2, "max_per_item": 3, "test_every": 2, "pass_mark": 0.8, "hold_minutes": 30.0, "differing": null}','sample',1,4);
CREATE INDEX fresh_items ON items (id) WHERE taken < wanted;
CREATE INDEX returned_items ON items (returned) WHERE taken < wanted AND returned > 0;
CREATE INDEX disputed_items ON items (id) WHERE disputed;
CREATE INDEX questions ON items (role) WHERE role != 'work';
CREATE UNIQUE INDEX one_each ON assignments (item, person) WHERE state != 'undone';
CREATE INDEX open_by_person ON assignments (person) WHERE state = 'open';
CREATE INDEX open_by_expiry ON assignments (expires) WHERE state = 'open';
CREATE INDEX turns ON assignments (person, turn) WHERE turn IS NOT NULL;
CREATE INDEX adjudications_by_item ON adjudications (item);
CREATE VIEW decisions AS
    SELECT item, answer, comment FROM adjudications AS a
    WHERE answer IS NOT NULL AND id = (SELECT max(id) FROM adjudications WHERE item = a.item);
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
COMMIT;
