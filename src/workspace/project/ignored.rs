//! Whether ignore files leave out one path. A folder walk asks the same of every path by itself.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::root;

pub fn is_ignored(file: &Path, project: &Path) -> bool {
    let top = root::checkout(file).unwrap_or(project);
    let matcher = |folder: &Path, rules: &Path| {
        let mut builder = GitignoreBuilder::new(folder);
        builder.add(rules);
        builder.build().unwrap_or_else(|_| Gitignore::empty())
    };
    // From the weakest rules to the strongest.
    let mut matchers = vec![GitignoreBuilder::new(top).build_global().0];
    matchers
        .extend(root::common_git_folder(file).map(|git| matcher(top, &git.join("info/exclude"))));
    let mut path = top.to_owned();
    // Nothing can be brought back from inside an ignored folder, so each step down is judged.
    file.strip_prefix(top).into_iter().flatten().any(|name| {
        matchers.extend([".gitignore", ".ignore"].map(|rules| matcher(&path, &path.join(rules))));
        path.push(name);
        let mut verdicts =
            matchers.iter().rev().map(|matcher| matcher.matched(&path, path != file));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    })
}
