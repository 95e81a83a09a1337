from fencepost.options import ConfigOption, StackOption


def command(config: ConfigOption = None, stack: StackOption = None) -> None:
    """List the MPI stacks that were found or configured, with their versions."""
    from fencepost import terminal
    from fencepost.config import load_config
    from fencepost.stacks import reference_stack, select_stacks

    stacks = select_stacks(load_config(config), stack)
    if not stack and not any(found.is_reference for found in stacks):
        stacks.insert(0, reference_stack())
    terminal.show_stacks([found.info() for found in stacks])
    if not stack and len(stacks) == 1:
        terminal.say(terminal.NO_MPI)
    terminal.exit_if_unusable([found.info() for found in stacks])
