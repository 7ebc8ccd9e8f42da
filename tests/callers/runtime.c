/* As much of the CUDA runtime as nvcc's stubs call. Each launch is one of launcher.c. */
void launch(void);

#define IGNORED(name)                                                                              \
	int name(void);                                                                            \
	int name(void)                                                                             \
	{                                                                                          \
		return 0;                                                                          \
	}
#define LAUNCHES(name)                                                                             \
	int name(void);                                                                            \
	int name(void)                                                                             \
	{                                                                                          \
		launch();                                                                          \
		return 0;                                                                          \
	}

IGNORED(__cudaRegisterFatBinary)
IGNORED(__cudaRegisterFatBinaryEnd)
IGNORED(__cudaUnregisterFatBinary)
IGNORED(__cudaRegisterFunction)
IGNORED(__cudaInitModule)
IGNORED(__cudaGetKernel)
IGNORED(__cudaPushCallConfiguration)
IGNORED(__cudaPopCallConfiguration)
LAUNCHES(cudaLaunchKernel)
LAUNCHES(__cudaLaunchKernel)
