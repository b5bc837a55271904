"""How the renderer says that this machine cannot draw."""

INSTALL_DRIVER = (
    "Sparkloom needs OpenGL 3.3: install or update your graphics driver "
    "(on Debian or Ubuntu: sudo apt install libegl1 libgl1 libgl1-mesa-dri)."
)


class GraphicsError(Exception):
    """OpenGL is missing, too old or too small for the job. The text says what to do."""

    def __init__(self, problem: str, remedy: str = INSTALL_DRIVER) -> None:
        super().__init__(f"{problem} {remedy}")
