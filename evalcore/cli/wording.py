"""How the command names an option in a message."""


def as_flag(name: str, value: str | bool = "") -> str:
    flag = "--" + name.replace("_", "-")
    return flag if value is True or value == "" else f"{flag} {value}"
