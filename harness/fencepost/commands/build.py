from fencepost.options import ConfigOption, StackOption


def command(config: ConfigOption = None, stack: StackOption = None) -> None:
    """Compile all that a run needs, so that it can be made where there is no compiler."""
    from fencepost import terminal
    from fencepost.config import load_config
    from fencepost.expectations import Oracle
    from fencepost.running.preparation import prepare
    from fencepost.stacks import select_stacks

    settings = load_config(config)
    stacks = select_stacks(settings, stack)
    Oracle(settings)
    built = [prepare(found, everything=True) for found in stacks]
    for found in built:
        if not found.error:
            terminal.say(f"built {found.name}")
    terminal.exit_if_unusable([found.info() for found in built])
