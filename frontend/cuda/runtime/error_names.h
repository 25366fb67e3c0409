// The errors of the runtime API that cowarp never returns, but that a program may ask the name of.
#ifndef CW_RUNTIME_ERROR_NAMES_H
#define CW_RUNTIME_ERROR_NAMES_H

// X(name after "cudaError", number)
// clang-format off
#define CW_OTHER_ERRORS(X) \
    X(ProfilerDisabled, 5) X(ProfilerNotInitialized, 6) X(ProfilerAlreadyStarted, 7) \
    X(ProfilerAlreadyStopped, 8) X(InvalidHostPointer, 16) X(InvalidTexture, 18) \
    X(InvalidTextureBinding, 19) X(AddressOfConstant, 22) X(TextureFetchFailed, 23) \
    X(TextureNotBound, 24) X(SynchronizationError, 25) X(InvalidNormSetting, 27) \
    X(MixedDeviceExecution, 28) X(NotYetImplemented, 31) X(MemoryValueTooLarge, 32) \
    X(StubLibrary, 34) X(InsufficientDriver, 35) X(CallRequiresNewerDriver, 36) \
    X(InvalidSurface, 37) X(DuplicateVariableName, 43) X(DuplicateTextureName, 44) \
    X(DuplicateSurfaceName, 45) X(DevicesUnavailable, 46) X(IncompatibleDriverContext, 49) \
    X(PriorLaunchFailure, 53) X(LaunchMaxDepthExceeded, 65) X(LaunchFileScopedTex, 66) \
    X(LaunchFileScopedSurf, 67) X(SyncDepthExceeded, 68) X(LaunchPendingCountExceeded, 69) \
    X(DeviceNotLicensed, 102) X(SoftwareValidityNotEstablished, 103) X(StartupFailure, 127) \
    X(MapBufferObjectFailed, 205) X(UnmapBufferObjectFailed, 206) X(ArrayIsMapped, 207) \
    X(AlreadyMapped, 208) X(AlreadyAcquired, 210) X(NotMapped, 211) X(NotMappedAsArray, 212) \
    X(NotMappedAsPointer, 213) X(ECCUncorrectable, 214) X(DeviceAlreadyInUse, 216) \
    X(InvalidGraphicsContext, 219) X(NvlinkUncorrectable, 220) X(JitCompilerNotFound, 221) \
    X(UnsupportedPtxVersion, 222) X(JitCompilationDisabled, 223) X(UnsupportedExecAffinity, 224) \
    X(UnsupportedDevSideSync, 225) X(Contained, 226) X(InvalidSource, 300) \
    X(SharedObjectSymbolNotFound, 302) X(SharedObjectInitFailed, 303) X(LaunchTimeout, 702) \
    X(LaunchIncompatibleTexturing, 703) \
    X(SetOnActiveProcess, 708) X(TooManyPeers, 711) X(HardwareStackError, 714) \
    X(IllegalInstruction, 715) X(InvalidAddressSpace, 717) X(InvalidPc, 718) \
    X(TensorMemoryLeak, 721) X(SystemNotReady, 802) X(SystemDriverMismatch, 803) \
    X(CompatNotSupportedOnDevice, 804) X(MpsConnectionFailed, 805) X(MpsRpcFailure, 806) \
    X(MpsServerNotReady, 807) X(MpsMaxClientsReached, 808) X(MpsMaxConnectionsReached, 809) \
    X(MpsClientTerminated, 810) X(CdpNotSupported, 811) X(CdpVersionMismatch, 812) X(Timeout, 909) \
    X(ExternalDevice, 911) X(InvalidClusterSize, 912) X(FunctionNotLoaded, 913) \
    X(InvalidResourceType, 914) X(InvalidResourceConfiguration, 915)
// clang-format on

#endif
