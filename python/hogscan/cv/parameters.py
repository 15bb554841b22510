"""The parameters of OpenCV's `HOGDescriptor`, and the descriptor that they mean."""

from dataclasses import dataclass

from hogscan._core import Error
from hogscan.boxes import Size
from hogscan.checks import pair, whole_number
from hogscan.descriptors import DalalTriggs, Descriptor


@dataclass(frozen=True)
class Parameters:
    """Under OpenCV's names and in the order of its constructor. The defaults are for people."""

    winSize: Size = (64, 128)
    blockSize: Size = (16, 16)
    blockStride: Size = (8, 8)
    cellSize: Size = (8, 8)
    nbins: int = 9
    derivAperture: int = 1
    winSigma: float = -1.0
    histogramNormType: int = 0
    L2HysThreshold: float = 0.2
    gammaCorrection: bool = True
    nlevels: int = 64
    signedGradient: bool = False

    def __post_init__(self) -> None:
        for name in ("winSize", "blockSize", "blockStride", "cellSize"):
            object.__setattr__(self, name, pair(name, getattr(self, name)))
        for name in ("nbins", "derivAperture", "histogramNormType", "nlevels"):
            object.__setattr__(self, name, whole_number(name, getattr(self, name)))
        for name in ("gammaCorrection", "signedGradient"):
            object.__setattr__(self, name, bool(getattr(self, name)))
        self.descriptor().shape(self.winSize)
        axes = zip(self.winSize, self.blockSize, self.blockStride, strict=True)
        if any(window < block or (window - block) % stride for window, block, stride in axes):
            raise Error(
                f"OpenCV needs a window that is one block {self.blockSize} plus whole block "
                f"strides {self.blockStride}, not {self.winSize}"
            )

    @property
    def default_sigma(self) -> float:
        return sum(self.blockSize) / 8

    @property
    def sigma(self) -> float:
        return self.winSigma if self.winSigma > 0 else self.default_sigma

    def descriptor(self) -> DalalTriggs:
        """Like OpenCV, this takes no notice of `derivAperture` and `histogramNormType`."""
        return DalalTriggs(
            self.cellSize,
            self.blockSize,
            self.blockStride,
            self.nbins,
            self.signedGradient,
            self.gammaCorrection,
            None if self.sigma == self.default_sigma else self.sigma,
            clip=self.L2HysThreshold,
        )

    @staticmethod
    def of(descriptor: Descriptor, window: Size) -> "Parameters":
        if not isinstance(descriptor, DalalTriggs):
            raise Error(
                f"OpenCV has no {type(descriptor).__name__} features; train with "
                "descriptor=hogscan.DalalTriggs()"
            )
        if descriptor.normalisation != "l2-hys":
            raise Error(f"OpenCV normalises by l2-hys only, not by {descriptor.normalisation}")
        return Parameters(
            window,
            descriptor.smallest,
            descriptor.step,
            pair("cell", descriptor.cell),
            descriptor.bins,
            winSigma=descriptor.sigma or -1.0,
            L2HysThreshold=descriptor.clip,
            gammaCorrection=descriptor.gamma,
            signedGradient=descriptor.signed,
        )
