"""Video files, through PyAV."""

from collections.abc import Iterator
from fractions import Fraction
from typing import ClassVar

from sparkloom_render.pictures.edges import bled
from sparkloom_render.pictures.format import Movie, Pixels
from sparkloom_render.pictures.options import FPS, QUALITY, picture_params
from sparkloom_render.view import Size
from sparkloom_sim import Diagnostic, ExportError
from sparkloom_sim.files import Drafts

BT709, SRGB_CURVE, LIMITED_RANGE = 1, 13, 1  # as FFmpeg numbers them


class Video(Movie):
    codec: ClassVar[str]
    container_options: ClassVar[dict[str, str]] = {}

    @property
    def codec_options(self) -> dict[str, str]:
        raise NotImplementedError

    def encode(self, frames: Iterator[Pixels], files: Drafts) -> None:
        import av
        from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter

        layout, reformatter = "yuva420p" if self.alpha else "yuv420p", VideoReformatter()
        exact = Interpolation.AREA | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INP
        try:
            with av.open(files.draft(self.job.path), "w", self.name, self.container_options) as container:
                rate = Fraction(self.fps).limit_denominator(1001)
                stream = container.add_stream(self.codec, rate, self.codec_options)
                assert isinstance(stream, av.VideoStream)
                (stream.width, stream.height), stream.pix_fmt = self.size, layout
                # Players guess at an untagged video's colours, and do not agree.
                coder = stream.codec_context
                coder.colorspace = coder.color_primaries = BT709
                coder.color_trc, coder.color_range = SRGB_CURVE, LIMITED_RANGE
                for index, pixels in enumerate(frames):
                    picture = av.VideoFrame.from_numpy_buffer(
                        bled(pixels) if self.alpha == "straight" else pixels, "rgba"
                    )
                    picture = reformatter.reformat(
                        picture,
                        format=layout,
                        dst_colorspace=Colorspace.ITU709,
                        dst_color_range=ColorRange.MPEG,
                        interpolation=exact,
                    )
                    picture.pts = index
                    container.mux(stream.encode(picture))
                container.mux(stream.encode(None))
        except av.FFmpegError as error:
            raise ExportError(f"{self.job.path}: cannot be written: {error.strerror}.") from None


class Mp4(Video):
    """H.264 video, which plays nearly everywhere. It has no transparency."""

    name = "mp4"
    label = "MP4 video"
    suffixes = (".mp4",)
    params = picture_params((1280, 720), "opaque", "black", fps=FPS, quality=QUALITY)
    codec = "libx264"
    container_options: ClassVar = {"movflags": "faststart"}

    @property
    def size(self) -> Size:
        width, height = (side + side % 2 for side in self.options["size"])
        return width, height

    @property
    def codec_options(self) -> dict[str, str]:
        return {"crf": str(42 - 0.3 * self.options["quality"]), "preset": "fast"}

    def losses(self) -> list[Diagnostic]:
        if self.size == self.options["size"]:
            return []
        return [Diagnostic("", "warning", "H.264 needs even sides, so the size is {}x{}.".format(*self.size))]


class Webm(Video):
    """VP9 video, which can be transparent."""

    name = "webm"
    label = "WebM video"
    suffixes = (".webm",)
    params = picture_params((1280, 720), fps=FPS, quality=QUALITY)
    codec = "libvpx-vp9"

    @property
    def codec_options(self) -> dict[str, str]:
        return {
            "crf": str(round(60 - 0.45 * self.options["quality"])),
            "b": "0",
            "cpu-used": "5",
            "row-mt": "1",
        }
