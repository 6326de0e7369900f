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
INSERT INTO "adjudications" VALUES(1,2,'"neg"','Faint praise.',1.79818976409508872026e+09,2);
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
INSERT INTO "assignments" VALUES(1,'a_hHnG4T5AQa-AYwxYAt0R0AR4ynUQs5',2,4,'done',0,1.79818976406814050672e+09,1.79819156406845664973e+09,1.79818976407021498676e+09,NULL,'"pos"','',0.0,1);
INSERT INTO "assignments" VALUES(2,'WHkyA6Y8RkP3NxN-PKN_rD2gdS-bpcZ2',2,5,'undone',0,1.79818976407089447982e+09,1.7981915640751743317e+09,1.79818976407570910451e+09,NULL,'"pos"','',4.814624786376953125e-03,1);
INSERT INTO "assignments" VALUES(3,'3ycg2h221_Jaqq_ab9BVc7Iu08Wkc5y-',3,4,'done',0,1.79818976407172679901e+09,1.798191564071803093e+09,1.79818976407249355321e+09,NULL,'"pos"','',0.0,1);
INSERT INTO "assignments" VALUES(4,'_H4ZQ74HN94Zb6pEGYX245Sw-m5BPbfK',3,5,'done',0,1.7981897640727725029e+09,1.79819156408508539195e+09,1.79818976408567953112e+09,1,'"neg"','',1.29070281982421875e-02,1);
INSERT INTO "assignments" VALUES(5,'jMrfV0LJeivrGnZ00vg4cVMURX_58eIC',4,4,'done',0,1.79818976407345414159e+09,1.79819156407353067392e+09,1.79818976407418251034e+09,NULL,'"pos"','',0.0,1);
INSERT INTO "assignments" VALUES(6,'V31VCuB2bDrdiSAq6Z0r6uGq99A7LcT5',4,5,'done',0,1.79818976407443308833e+09,1.79819156409094095235e+09,1.79818976409152245527e+09,1,'"pos"','',1.7089366912841796875e-02,1);
INSERT INTO "assignments" VALUES(7,'IO_PqRccme2mwUZmbyf_gxo6UvvLbE-Y',2,1,'done',0,1.79818976407596564292e+09,1.79819156408001565934e+09,1.79818976408053016659e+09,2,'"pos"','',4.5645236968994140625e-03,1);
INSERT INTO "assignments" VALUES(8,'Gap9AiZmYFupJPjOml1-Jbr_F0bL9XVG',2,5,'done',0,1.79818976407089447982e+09,1.79819156407868576048e+09,1.79818976407923102381e+09,1,'"neg"','',8.336544036865234375e-03,1);
INSERT INTO "assignments" VALUES(9,'9Azlmph5AF2-enTwiII25Xfu5IBR1_mz',2,2,'done',0,1.79818976408085155491e+09,1.7981915640817344189e+09,1.79818976408224868775e+09,3,'"pos"','',1.39713287353515625e-03,1);
INSERT INTO "assignments" VALUES(10,'RPZuaMfm2me18WZ_3xd0PQGSVnP7Mq2Y',2,3,'skipped',0,1.79818976408247208596e+09,1.79819156408346557613e+09,1.79818976408398747447e+09,4,NULL,'Unsure.',1.51538848876953125e-03,1);
INSERT INTO "assignments" VALUES(11,'tgdla9mvMNrWNOPMzszFaJgazrAdMU6s',3,1,'done',0,1.79818976408584547043e+09,1.79819156408682632444e+09,1.79818976408735561366e+09,2,'"pos"','',1.510143280029296875e-03,1);
INSERT INTO "assignments" VALUES(12,'FWFGs0eEfAZkXnESX_D3_-P6awwH0nmi',3,2,'done',0,1.79818976408758831025e+09,1.79819156408846807476e+09,1.79818976408902025227e+09,3,'"neg"','',1.431941986083984375e-03,1);
INSERT INTO "assignments" VALUES(13,'9G0taEZO7koVmEyuTchSlGaupEK9aZ2H',3,3,'expired',0,1.79818976408937120439e+09,1.7981915640903725624e+09,NULL,NULL,NULL,'',NULL,NULL);
INSERT INTO "assignments" VALUES(14,'l6nlNAxWIAtvGr5AN0hi8pATHmeQ7azJ',4,2,'done',0,1.79818976409170627598e+09,1.79819156409269928931e+09,1.79818976409324264523e+09,2,'"neg"','',1.53636932373046875e-03,1);
INSERT INTO "assignments" VALUES(15,'gFIx9MkdmT1RnzQtaNIkRHdIt-HAzDtN',4,3,'expired',0,1.79818976409348440168e+09,1.79819156409441304207e+09,NULL,NULL,NULL,'',NULL,NULL);
CREATE TABLE batch_tasks (
    key TEXT PRIMARY KEY,
    item INTEGER NOT NULL REFERENCES items,
    flipped INTEGER NOT NULL,
    guidelines INTEGER NOT NULL REFERENCES guidelines
);
INSERT INTO "batch_tasks" VALUES('kaeaa7924c1f9d593',5,0,2);
INSERT INTO "batch_tasks" VALUES('k74408e9d5e2a5d66',3,0,2);
CREATE TABLE guidelines (
    version INTEGER PRIMARY KEY,
    markdown TEXT NOT NULL,
    created REAL NOT NULL
);
INSERT INTO "guidelines" VALUES(1,'',1.79818976405419731143e+09);
INSERT INTO "guidelines" VALUES(2,'Judge the *whole* sentence.',1.79818976409501194956e+09);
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
);
INSERT INTO "people" VALUES(1,'owner','owner','sample-owner',0,0,0,0);
INSERT INTO "people" VALUES(2,'a','active','sample-a',3,1,5,0);
INSERT INTO "people" VALUES(3,'b','active',NULL,2,1,2,1);
INSERT INTO "people" VALUES(4,'c','active',NULL,1,1,2,1);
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
COMMIT;
