"""The permission rule that lets an agent write to the inbox without asking each time."""

from deltadictum_core.api.extensions import Json, read_settings, write_settings
from deltadictum_core.api.system import DDError
from deltadictum_hooks.install.places import Place


def has_inbox_rule(place: Place) -> bool:
    permissions = read_settings(place.settings_file).get("permissions")
    allowed = permissions.get("allow") if isinstance(permissions, dict) else None
    return isinstance(allowed, list) and place.host.inbox_rule in allowed


def set_inbox_rule(place: Place, *, wanted: bool, dry_run: bool) -> bool:
    """Add or remove the rule, keeping every other; say whether that changes the file."""
    if not place.host.inbox_rule or has_inbox_rule(place) == wanted:
        return False
    file = place.settings_file
    settings = _with_rule(place, read_settings(file), wanted)
    if not dry_run:
        write_settings(file, settings)
    return True


def _with_rule(place: Place, settings: Json, wanted: bool) -> Json:
    rule, permissions = place.host.inbox_rule, settings.get("permissions", {})
    allowed = permissions.get("allow", []) if isinstance(permissions, dict) else None
    if not isinstance(allowed, list):
        raise DDError(
            f'{place.settings_file} has a "permissions.allow" that is not a list; fix it.'
        )
    allowed = [*allowed, rule] if wanted else [each for each in allowed if each != rule]
    return _set(settings, "permissions", _set(permissions, "allow", allowed))


def _set(table: Json, key: str, value: object) -> Json:
    """An empty value leaves the key out."""
    return {name: item for name, item in (table | {key: value}).items() if item or name != key}
