//! Tells by their names the files that git does not hold.

use super::shell::{Place, database, file_name, table};

pub(super) fn is_system(place: &Place) -> bool {
    matches!(place, Place::Outside(path) if table::listed("system", path) && !path.starts_with("/usr/local/"))
}

/// Whether a file's name is in a list, and nothing marks it as a sample, a test's or a leftover.
fn is_real(list: &str, place: &Place) -> bool {
    let Some(path) = place.path() else { return false };
    let name = file_name(database(path).unwrap_or(path)).trim_end_matches('*');
    let folder = path.rsplit('/').nth(1).unwrap_or_default();
    table::listed(list, name)
        && !table::mentioned("samples", name)
        && !table::fits("test|tests|testdata|fixtures", folder)
        && !place.is_disposable()
}

/// What git does not hold, and so is lost if it is removed.
pub(super) fn is_precious(place: &Place) -> bool {
    let is_live = |path: &str| path.rsplit('/').take(2).any(|name| table::mentioned("live", name));
    let is_live_data = is_real("data_files", place) && place.path().is_some_and(is_live);
    is_irreplaceable(place)
        || is_real("precious", place)
        || is_live_data
        || (is_system(place) && !place.is_disposable())
}

/// What is lost if it is written over. `secrets.py` is named like such a file, but is source code.
pub(crate) fn is_unkept(place: &Place) -> bool {
    is_irreplaceable(place)
        || (is_real("precious", place) && !table::listed("source_files", place.path().unwrap_or("")))
}

/// The same, without a project's keys.
pub(super) fn is_irreplaceable(place: &Place) -> bool {
    is_real("databases", place) || is_real("env_files", place) || is_users_own(place) || is_history(place)
}

pub(super) fn is_users_own(place: &Place) -> bool {
    place.in_home().is_some_and(|path| {
        let is_listed = table::listed("home_files", path) && !table::fits("*.pub|*known_hosts|*/cache/*", path);
        (is_listed && !place.is_disposable()) || (path.starts_with('.') && is_real("precious", place))
    })
}

pub(super) fn is_history(place: &Place) -> bool {
    let mut inside =
        place.path().unwrap_or_default().split('/').skip_while(|name| !name.eq_ignore_ascii_case(".git")).skip(1);
    inside.next().is_some_and(|name| table::listed("git_files", name)) && !place.is_disposable()
}
