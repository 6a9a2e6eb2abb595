"""The `nightdesk` command."""

from nightdesk.cli import app


def main() -> None:
    app(prog_name="nightdesk")


if __name__ == "__main__":
    main()
