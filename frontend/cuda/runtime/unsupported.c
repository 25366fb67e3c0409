// The rest of the runtime's symbols, so that any program loads. Each refuses by name.
#include "frontend/cuda/unsupported.h"
#include "frontend/cuda/runtime/entry.h"

#define REFUSE_AS(symbol, name)                              \
    CW_EXPORT cw_result symbol(void)                         \
    {                                                        \
        static atomic_bool said;                             \
        return cw_runtime_note(cw_unsupported(name, &said)); \
    }

// A call; and a call with its twin for the per-thread default stream.
#define NO(name) REFUSE_AS(name, #name)
#define NO_PTSZ(name) NO(name) REFUSE_AS(name##_ptsz, #name)
#define NO_PTDS(name) NO(name) REFUSE_AS(name##_ptds, #name)

// NOLINTBEGIN(bugprone-reserved-identifier)
// clang-format off

// Graphics and other interoperation.
NO(cudaDestroyExternalMemory) NO(cudaDestroyExternalSemaphore)
NO(cudaDeviceFlushGPUDirectRDMAWrites) NO(cudaDeviceGetNvSciSyncAttributes)
NO(cudaEGLStreamConsumerAcquireFrame) NO(cudaEGLStreamConsumerConnect)
NO(cudaEGLStreamConsumerConnectWithFlags) NO(cudaEGLStreamConsumerDisconnect)
NO(cudaEGLStreamConsumerReleaseFrame) NO(cudaEGLStreamProducerConnect)
NO(cudaEGLStreamProducerDisconnect) NO(cudaEGLStreamProducerPresentFrame)
NO(cudaEGLStreamProducerReturnFrame) NO(cudaEventCreateFromEGLSync)
NO(cudaExternalMemoryGetMappedBuffer) NO(cudaExternalMemoryGetMappedMipmappedArray)
NO(cudaGLGetDevices) NO(cudaGLMapBufferObject) NO(cudaGLMapBufferObjectAsync)
NO(cudaGLRegisterBufferObject) NO(cudaGLSetBufferObjectMapFlags) NO(cudaGLSetGLDevice)
NO(cudaGLUnmapBufferObject) NO(cudaGLUnmapBufferObjectAsync) NO(cudaGLUnregisterBufferObject)
NO(cudaGraphAddExternalSemaphoresSignalNode) NO(cudaGraphAddExternalSemaphoresWaitNode)
NO(cudaGraphExecExternalSemaphoresSignalNodeSetParams)
NO(cudaGraphExecExternalSemaphoresWaitNodeSetParams)
NO(cudaGraphExternalSemaphoresSignalNodeGetParams)
NO(cudaGraphExternalSemaphoresSignalNodeSetParams) NO(cudaGraphExternalSemaphoresWaitNodeGetParams)
NO(cudaGraphExternalSemaphoresWaitNodeSetParams) NO(cudaGraphicsEGLRegisterImage)
NO(cudaGraphicsGLRegisterBuffer) NO(cudaGraphicsGLRegisterImage) NO(cudaGraphicsMapResources)
NO(cudaGraphicsResourceGetMappedEglFrame) NO(cudaGraphicsResourceGetMappedMipmappedArray)
NO(cudaGraphicsResourceGetMappedPointer) NO(cudaGraphicsResourceSetMapFlags)
NO(cudaGraphicsSubResourceGetMappedArray) NO(cudaGraphicsUnmapResources)
NO(cudaGraphicsUnregisterResource) NO(cudaGraphicsVDPAURegisterOutputSurface)
NO(cudaGraphicsVDPAURegisterVideoSurface) NO(cudaImportExternalMemory)
NO(cudaImportExternalSemaphore) NO(cudaIpcCloseMemHandle) NO(cudaIpcGetEventHandle)
NO(cudaIpcGetMemHandle) NO(cudaIpcOpenEventHandle) NO(cudaIpcOpenMemHandle)
NO_PTSZ(cudaSignalExternalSemaphoresAsync) NO(cudaVDPAUGetDevice) NO(cudaVDPAUSetVDPAUDevice)
NO_PTSZ(cudaWaitExternalSemaphoresAsync)

// Graphs and stream capture.
NO(cudaDeviceGetGraphMemAttribute) NO(cudaDeviceGraphMemTrim) NO(cudaDeviceSetGraphMemAttribute)
NO(cudaGraphAddChildGraphNode) NO(cudaGraphAddDependencies) NO(cudaGraphAddEmptyNode)
NO(cudaGraphAddEventRecordNode) NO(cudaGraphAddEventWaitNode) NO(cudaGraphAddHostNode)
NO(cudaGraphAddKernelNode) NO(cudaGraphAddMemAllocNode) NO(cudaGraphAddMemFreeNode)
NO(cudaGraphAddMemcpyNode) NO(cudaGraphAddMemcpyNode1D) NO(cudaGraphAddMemcpyNodeFromSymbol)
NO(cudaGraphAddMemcpyNodeToSymbol) NO(cudaGraphAddMemsetNode) NO(cudaGraphAddNode)
NO(cudaGraphChildGraphNodeGetGraph) NO(cudaGraphClone) NO(cudaGraphConditionalHandleCreate)
NO(cudaGraphCreate) NO(cudaGraphDebugDotPrint) NO(cudaGraphDestroy) NO(cudaGraphDestroyNode)
NO(cudaGraphEventRecordNodeGetEvent) NO(cudaGraphEventRecordNodeSetEvent)
NO(cudaGraphEventWaitNodeGetEvent) NO(cudaGraphEventWaitNodeSetEvent)
NO(cudaGraphExecChildGraphNodeSetParams) NO(cudaGraphExecDestroy)
NO(cudaGraphExecEventRecordNodeSetEvent) NO(cudaGraphExecEventWaitNodeSetEvent)
NO(cudaGraphExecGetFlags) NO(cudaGraphExecHostNodeSetParams) NO(cudaGraphExecKernelNodeSetParams)
NO(cudaGraphExecMemcpyNodeSetParams) NO(cudaGraphExecMemcpyNodeSetParams1D)
NO(cudaGraphExecMemcpyNodeSetParamsFromSymbol) NO(cudaGraphExecMemcpyNodeSetParamsToSymbol)
NO(cudaGraphExecMemsetNodeSetParams) NO(cudaGraphExecNodeSetParams) NO(cudaGraphExecUpdate)
NO(cudaGraphGetEdges) NO(cudaGraphGetNodes) NO(cudaGraphGetRootNodes) NO(cudaGraphHostNodeGetParams)
NO(cudaGraphHostNodeSetParams) NO(cudaGraphInstantiate) NO(cudaGraphInstantiateWithFlags)
NO_PTSZ(cudaGraphInstantiateWithParams) NO(cudaGraphKernelNodeCopyAttributes)
NO(cudaGraphKernelNodeGetAttribute) NO(cudaGraphKernelNodeGetParams)
NO(cudaGraphKernelNodeSetAttribute) NO(cudaGraphKernelNodeSetParams) NO_PTSZ(cudaGraphLaunch)
NO(cudaGraphMemAllocNodeGetParams) NO(cudaGraphMemFreeNodeGetParams)
NO(cudaGraphMemcpyNodeGetParams) NO(cudaGraphMemcpyNodeSetParams) NO(cudaGraphMemcpyNodeSetParams1D)
NO(cudaGraphMemcpyNodeSetParamsFromSymbol) NO(cudaGraphMemcpyNodeSetParamsToSymbol)
NO(cudaGraphMemsetNodeGetParams) NO(cudaGraphMemsetNodeSetParams) NO(cudaGraphNodeFindInClone)
NO(cudaGraphNodeGetDependencies) NO(cudaGraphNodeGetDependentNodes) NO(cudaGraphNodeGetEnabled)
NO(cudaGraphNodeGetType) NO(cudaGraphNodeSetEnabled) NO(cudaGraphNodeSetParams)
NO(cudaGraphReleaseUserObject) NO(cudaGraphRemoveDependencies) NO(cudaGraphRetainUserObject)
NO_PTSZ(cudaGraphUpload) NO_PTSZ(cudaStreamBeginCapture) NO_PTSZ(cudaStreamBeginCaptureToGraph)
NO_PTSZ(cudaStreamEndCapture) NO_PTSZ(cudaStreamGetCaptureInfo)
NO_PTSZ(cudaStreamUpdateCaptureDependencies) NO(cudaThreadExchangeStreamCaptureMode)
NO(cudaUserObjectCreate) NO(cudaUserObjectRelease) NO(cudaUserObjectRetain)

// Arrays, textures and surfaces.
NO(cudaArrayGetInfo) NO(cudaArrayGetMemoryRequirements) NO(cudaArrayGetPlane)
NO(cudaArrayGetSparseProperties) NO(cudaCreateSurfaceObject) NO(cudaCreateTextureObject)
NO(cudaDestroySurfaceObject) NO(cudaDestroyTextureObject) NO(cudaDeviceGetTexture1DLinearMaxWidth)
NO(cudaFreeArray) NO(cudaFreeMipmappedArray) NO(cudaGetChannelDesc) NO(cudaGetMipmappedArrayLevel)
NO(cudaGetSurfaceObjectResourceDesc) NO(cudaGetTextureObjectResourceDesc)
NO(cudaGetTextureObjectResourceViewDesc) NO(cudaGetTextureObjectTextureDesc) NO(cudaMalloc3DArray)
NO(cudaMallocArray) NO(cudaMallocMipmappedArray) NO_PTDS(cudaMemcpy2DArrayToArray)
NO_PTDS(cudaMemcpy2DFromArray) NO_PTSZ(cudaMemcpy2DFromArrayAsync) NO_PTDS(cudaMemcpy2DToArray)
NO_PTSZ(cudaMemcpy2DToArrayAsync) NO_PTDS(cudaMemcpyArrayToArray) NO_PTDS(cudaMemcpyFromArray)
NO_PTSZ(cudaMemcpyFromArrayAsync) NO_PTDS(cudaMemcpyToArray) NO_PTSZ(cudaMemcpyToArrayAsync)
NO(cudaMipmappedArrayGetMemoryRequirements) NO(cudaMipmappedArrayGetSparseProperties)

// Managed, mapped and pooled memory, and further copies.
NO(cudaDeviceGetDefaultMemPool) NO(cudaDeviceGetMemPool) NO(cudaDeviceSetMemPool)
NO_PTSZ(cudaFreeAsync) NO(cudaHostGetDevicePointer) NO(cudaLogsDumpToMemory) NO(cudaMalloc3D)
NO_PTSZ(cudaMallocAsync) NO_PTSZ(cudaMallocFromPoolAsync) NO(cudaMallocManaged) NO(cudaMemAdvise)
NO_PTSZ(cudaMemDiscardAndPrefetchBatchAsync) NO_PTSZ(cudaMemDiscardBatchAsync)
NO(cudaMemGetDefaultMemPool) NO(cudaMemGetMemPool) NO(cudaMemPoolCreate) NO(cudaMemPoolDestroy)
NO(cudaMemPoolExportPointer) NO(cudaMemPoolExportToShareableHandle) NO(cudaMemPoolGetAccess)
NO(cudaMemPoolGetAttribute) NO(cudaMemPoolImportFromShareableHandle) NO(cudaMemPoolImportPointer)
NO(cudaMemPoolSetAccess) NO(cudaMemPoolSetAttribute) NO(cudaMemPoolTrimTo)
NO_PTSZ(cudaMemPrefetchAsync) NO_PTSZ(cudaMemPrefetchBatchAsync) NO(cudaMemRangeGetAttribute)
NO(cudaMemRangeGetAttributes) NO(cudaMemSetMemPool) NO_PTDS(cudaMemcpy3D) NO_PTSZ(cudaMemcpy3DAsync)
NO_PTSZ(cudaMemcpy3DBatchAsync) NO_PTDS(cudaMemcpy3DPeer) NO_PTSZ(cudaMemcpy3DPeerAsync)
NO_PTSZ(cudaMemcpyBatchAsync) NO(cudaMemcpyPeer) NO(cudaMemcpyPeerAsync) NO_PTDS(cudaMemset3D)
NO_PTSZ(cudaMemset3DAsync) NO(cudaOccupancyAvailableDynamicSMemPerBlock)
NO_PTSZ(cudaStreamAttachMemAsync)

// Libraries and the driver.
NO(__cudaGetProcAddress) NO(__cudaRegisterHostVar) NO(__cudaRegisterUnifiedTable)
NO_PTSZ(cudaGetDriverEntryPoint) NO_PTSZ(cudaGetDriverEntryPointByVersion) NO(cudaGetExportTable)
NO(cudaGetFuncBySymbol) NO(cudaLibraryEnumerateKernels) NO(cudaLibraryGetKernelCount)
NO(cudaLibraryGetManaged) NO(cudaLibraryGetUnifiedFunction) NO(cudaLogsCurrent)
NO(cudaLogsDumpToFile) NO(cudaLogsRegisterCallback) NO(cudaLogsUnregisterCallback)

// Launches and streams.
NO(cudaFuncGetParamInfo) NO(cudaKernelSetAttributeForDevice) NO_PTSZ(cudaLaunchCooperativeKernel)
NO_PTSZ(cudaLaunchHostFunc) NO(cudaOccupancyMaxActiveClusters)
NO(cudaOccupancyMaxPotentialClusterSize) NO_PTSZ(cudaStreamAddCallback)
NO_PTSZ(cudaStreamCopyAttributes) NO_PTSZ(cudaStreamGetAttribute) NO_PTSZ(cudaStreamGetId)
NO_PTSZ(cudaStreamSetAttribute)

// Devices.
NO(cudaCtxResetPersistingL2Cache) NO(cudaDeviceDisablePeerAccess) NO(cudaDeviceEnablePeerAccess)
NO(cudaDeviceGetByPCIBusId) NO(cudaDeviceGetHostAtomicCapabilities)
NO(cudaDeviceGetP2PAtomicCapabilities) NO(cudaDeviceGetP2PAttribute) NO(cudaDeviceGetPCIBusId)
NO(cudaDeviceRegisterAsyncNotification) NO(cudaDeviceUnregisterAsyncNotification) NO(cudaInitDevice)
NO(cudaSetValidDevices)

    // clang-format on
    // NOLINTEND(bugprone-reserved-identifier)
