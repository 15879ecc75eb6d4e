//! `--db`, with the recorder's logs. `python/tests` has a database of the real Python ctxrot.

use crate::support::{Home, sample};

#[test]
fn a_databases_name_stands_for_the_logs_beside_it() {
    let log = std::fs::read(sample("formats/ctxrot.jsonl")).unwrap();
    for (database, folder) in [("ctxrot.db", ".ctxrot"), ("runs/a.db", "runs/.ctxrot-a.db")] {
        let home = Home::new();
        let missing = home.run(&["analyze", "--db", database]);
        assert_eq!(missing.status, 2);
        assert!(missing.err.contains("no such database"), "{}", missing.err);

        let path = home.write(&format!("{folder}/run.jsonl"), &log);
        let expected = &home.json(&["analyze", &path])["efficiency"];
        for flag in ["--db", "-d"] {
            assert_eq!(&home.json(&["analyze", flag, database])["efficiency"], expected);
        }
        let file = home.write(database, "not ours to change");
        home.text(&["reset", "--db", database, "--yes"]);
        assert!(!std::path::Path::new(&path).exists());
        assert_eq!(std::fs::read_to_string(file).unwrap(), "not ours to change");
    }
}
