//! The part of a scan that looks at a project's files together.

use std::path::Path;

use super::Scan;
use crate::workspace::crosscheck;

impl Scan {
    /// Adds what is wrong between the scanned files and the others; with `--diff`, what the change
    /// caused.
    pub fn crosscheck(&mut self) {
        let change = (!self.revised.is_empty()).then(|| super::revision::change_of(&self.revised));
        for index in 0..self.groups.len() {
            let group = &self.groups[index];
            let mut found = match &change {
                Some(change) => crosscheck::of_change(&group.project, change),
                None => {
                    let on_disk = group.files.iter().filter(|file| !file.is_piped);
                    let files: Vec<&Path> = on_disk.map(|scanned| &*scanned.file).collect();
                    crosscheck::of_files(&group.project, &files)
                }
            };
            // A project inside this one has a turn of its own.
            let roots = self.groups.iter().map(|other| &other.project.root);
            let inner: Vec<_> =
                roots.filter(|root| !group.project.root.starts_with(root)).collect();
            found.retain(|file, _| !inner.iter().any(|root| file.starts_with(root)));
            for (file, findings) in &found {
                let serious = findings.iter().filter(|finding| finding.rule.is_serious());
                let places = serious.flat_map(|finding| finding.places(file));
                self.explained.extend(places.map(|(file, line)| (file.to_owned(), line)));
            }
            self.add_findings(index, found);
        }
    }
}
