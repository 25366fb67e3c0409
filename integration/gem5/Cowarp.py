"""The parameters of cowarp's gem5 device; see docs/gem5.md."""

from m5.objects.ClockedObject import ClockedObject
from m5.objects.Process import EmulatedDriver
from m5.params import Param, RequestPort, VectorParam
from m5.proxy import Parent


class CowarpGpu(ClockedObject):
    """A GPU whose DMA port sends one line in each cycle of its clock."""

    type = "CowarpGpu"
    cxx_header = "cowarp_gpu.h"
    cxx_class = "gem5::CowarpGpu"

    system = Param.System(Parent.any, "The system whose memory it uses")
    options = VectorParam.String([], "Those of `cowarp run`, each NAME=VALUE or NAME")
    dma = RequestPort("To an I/O cache")
    max_pending = Param.Unsigned(64, "Lines that DMA may have in flight")
    max_claims = Param.Unsigned(32, "Lines fetched early for stores that wait their turn")


class CowarpDriver(EmulatedDriver):
    """The GPU's doorbell, for a Process's `drivers`."""

    type = "CowarpDriver"
    cxx_header = "cowarp_driver.h"
    cxx_class = "gem5::CowarpDriver"

    filename = "cowarp"
    gpu = Param.CowarpGpu("The GPU that answers")
