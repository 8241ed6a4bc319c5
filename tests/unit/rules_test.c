/* Every rule refuses a small program, naming the steps at fault, and accepts its twin. */
#include "program/print.h"
#include "tests/unit/simulator.h"
#include "tests/unit/support.h"

/* Two programs in one text. Each line starts with a mark:
 *   ' '  in both                      '+'  only in the legal twin     '-'  only in the racy one
 *   '1'  in both: the earlier step    '2'  in both: the refused step  '!'  refused, and racy only
 */
typedef struct {
    Rule rule;
    const char *lines;
} Twins;

#define GL_BUFFER " buffer b 16 bridge=gl-gl on=gl0\n"
#define GL_IMAGES " image t r8ui 2d 4x4 bridge=gl-gl on=gl0\n image u r8ui 2d 4x4 on=gl0\n"
#define CL_HOST " buffer b 16 bridge=cl-host on=gl0,cl0\n"
#define CUDA_GL " buffer b 16 bridge=cuda-gl on=gl0,cu0\n"
#define CL_GL " buffer b 16 bridge=cl-gl on=gl0,cl0\n"
#define CL_GL_IMAGE " image t r8ui 2d 4x4 bridge=cl-gl on=gl0,cl0\n"
#define CL_EGL " image t r8ui 2d 4x4 bridge=cl-egl on=gl0,cl0\n"
#define CUDA_EGL " image t r8ui 2d 4x4 bridge=cuda-egl on=gl0,cu0\n"
#define IMPORTED " buffer b 16 bridge=opaque-fd on=gl0,cl0,cu0\n"
#define TO_CUDA " gl0 signal s via=semaphore list=b\n cu0 wait s\n"
#define ANY_ORDER " timeline cl0 order=any\n buffer a 16\n buffer c 16\n"
#define LAYERS " image t r8ui 2d-array 2x2 layers=2 bridge=gl-gl on=gl0\n"
#define SUB_BUFFERS                                                                                \
    " buffer b 32 on=cl0\n view low sub-buffer b[0:16]\n view high sub-buffer b[16:32]\n"
#define LEGACY " timeline cu0 kind=legacy\n buffer a 16\n"
#define STREAM " stream s argb 2x2 from=cu0 to=cu1\n frame u s\n frame v s\n"

static const Twins twins[] = {
    {RULE_MOD_3, CUDA_GL "1cu0 acquire b\n+cu0 release b\n2gl0 check b\n"},
    {RULE_MOD_3, CUDA_GL "1cu0 acquire b\n+cu0 release b\n2cu0 acquire b\n"},
    {RULE_MOD_3, CL_HOST "1cl0 acquire b\n cl0 fill b[0:4]\n+cl0 release b\n cl0 finish\n"
                         "2host check b[8:12]\n"},
    {RULE_MOD_5, " timeline gl1 group=1\n1gl0 signal f\n gl0 flush\n!gl1 wait f\n+gl2 wait f\n"},
    {RULE_MOD_5, " timeline cl1 context=1\n1cl0 signal e\n cl0 flush\n!cl1 wait e\n+cl2 wait e\n"},
    {RULE_MOD_5, " buffer b 16\n+cl0 fill b\n2cl0 signal e via=last-command\n"},
    {RULE_GL_1, GL_IMAGES "!gl0 launch add t via=draw\n+gl0 launch add t -> u via=draw\n"},
    {RULE_GL_1, GL_IMAGES "!gl0 copy t[0:1,0:1] -> t[2:3,2:3] via=copy-tex\n"
                          "+gl0 copy t[0:1,0:1] -> t[2:3,2:3] via=blit\n"},
    {RULE_GL_3, "1gl0 signal f\n+gl0 flush\n2gl1 wait f\n"},
    {RULE_GL_3, "1gl0 signal f\n!gl1 wait f via=host-flush\n+gl0 wait f via=host-flush\n"},
    {RULE_GL_3, "-gl0 flush\n1gl0 signal f\n+gl0 flush\n2gl0 wait f via=host\n"},
    {RULE_GL_4, GL_BUFFER "1gl0 launch add b\n-gl0 barrier shader-storage\n"
                          "+gl0 barrier buffer-update\n2gl0 check b\n"},
    {RULE_GL_4, GL_BUFFER "1gl0 check b\n+gl0 barrier shader-storage\n2gl0 launch add b\n"},
    {RULE_GL_4, GL_IMAGES "1gl0 launch add t\n-gl0 barrier texture-update,framebuffer\n"
                          "+gl0 barrier all\n2gl0 copy t -> u via=copy-image\n"},
    {RULE_GL_4, CUDA_GL "1gl0 check b\n cu0 acquire b\n+cu0 check b\n cu0 release b\n"
                        "2gl0 launch add b\n"},
    {RULE_GL_5, GL_BUFFER "1gl0 launch add b\n+gl0 barrier all\n gl0 finish\n2gl1 check b\n"},
    {RULE_GL_5, CUDA_GL "1gl0 launch add b\n+gl0 barrier all\n2cu0 acquire b\n"},
    {RULE_GL_5, CL_HOST "1gl0 launch add b\n+gl0 barrier all\n gl0 finish\n2host check b\n"},
    {RULE_GL_6, GL_BUFFER "!gl0 launch add b[0:8] -> b[4:12]\n+gl0 launch add b[0:8] -> b[8:16]\n"},
    {RULE_GL_8, GL_BUFFER "1gl0 fill b\n-gl0 flush\n+gl0 finish\n2gl1 check b\n"},
    {RULE_GL_8, GL_BUFFER "1gl0 fill b[0:9]\n!gl1 fill b[8:12]\n+gl1 fill b[9:12]\n"},
    {RULE_GL_8, GL_IMAGES "1gl0 fill t[0:1,0:1]\n+gl0 finish\n2gl1 fill t[2:3,2:3]\n"},
    {RULE_GL_8, " image t r8ui 3d 2x2x2 bridge=gl-gl\n1gl0 fill t.layer0\n+gl0 finish\n"
                "2gl1 fill t.layer1\n"},
    {RULE_GL_8, GL_BUFFER "1gl0 fill b[0:4]\n gl1 fill b[4:8]\n gl1 finish\n+gl0 finish\n"
                          "2gl2 check b\n"},
    {RULE_GL_9, LAYERS "1gl0 fill t.layer0\n gl1 fill t.layer1\n gl0 finish\n+gl1 rebind t\n"
                       "2gl1 check t.layer0 via=get-image\n"},
    {RULE_GL_11, GL_BUFFER "1gl0 fill b[0:4] via=map\n+gl0 finish\n2gl1 fill b[8:12]\n"},
    {RULE_GL_11, GL_BUFFER "1gl0 fill b[0:4]\n+gl0 finish\n2gl1 fill b[8:12] via=invalidate\n"},
    {RULE_GL_12, CL_HOST " gl0 check b[0:8]\n gl0 signal f\n1gl0 check b[8:16]\n"
                         " gl0 wait f via=host-flush\n!host fill b[8:16]\n+host fill b[0:8]\n"},
    {RULE_GL_16, " buffer b 16\n1gl0 check b[0:8]\n!gl0 fill b[7:16] via=unsynchronized\n"
                 "+gl0 fill b[8:16] via=unsynchronized\n"},
    {RULE_GL_16, " buffer b 16\n1gl0 fill b\n+gl0 finish\n2gl0 fill b via=unsynchronized\n"},
    {RULE_CL_2, SUB_BUFFERS "1cl0 fill low\n!cl1 fill b[16:32]\n+cl1 fill high\n"},
    {RULE_CL_2, " buffer b 16\n1cl0 fill b[0:8]\n+cl0 finish\n2cl1 fill b[8:16]\n"},
    {RULE_CU_3, " buffer b 16\n1cu0 fill b[0:8]\n!cu1 check b[7:16]\n+cu1 check b[8:16]\n"},
    {RULE_GL_5, CUDA_GL "1gl0 launch add b\n-gl0 barrier buffer-update\n"
                        "+gl0 barrier shader-storage\n2cu0 acquire b\n"},
    {RULE_GL_5, CL_HOST "1gl0 launch add b\n-gl0 barrier shader-storage\n"
                        "+gl0 barrier client-mapped\n gl0 finish\n2host check b\n"},
    {RULE_GL_8,
     GL_BUFFER " repeat 2\n2gl0 fill b\n gl0 finish\n1gl1 check b\n+gl1 finish\n done\n"},
    {RULE_GL_9, GL_IMAGES "1gl0 fill t\n-gl1 rebind t\n gl0 finish\n+gl1 rebind t\n"
                          "2gl1 check t via=get-image\n"},
    {RULE_GL_10, " image t r8ui 2d 4x4 bridge=cuda-gl on=gl0\n cu0 acquire t\n cu0 fill t\n"
                 "1cu0 release t\n gl0 check t via=get-image\n gl0 finish\n+gl1 rebind t\n"
                 "2gl1 check t via=get-image\n"},
    {RULE_GL_12, CL_HOST "1gl0 check b\n+gl0 finish\n2host fill b\n"},
    {RULE_GL_13, CL_HOST "1gl0 fill b\n+gl0 finish\n2host check b\n"},
    {RULE_GL_13, CL_HOST "1gl0 fill b\n gl0 signal f\n gl0 flush\n-gl0 wait f via=device\n"
                         "+gl0 wait f via=host\n2cl0 acquire b\n"},
    {RULE_SYNC_1, "1gl0 signal f via=egl-fence\n+gl0 flush\n2gl1 wait f via=host-flush\n"},
    {RULE_IMG_4, " timeline gl1 group=1\n image t r8ui 2d 4x4 bridge=gl-gl share=egl-image\n"
                 "1gl0 fill t\n gl0 signal f via=egl-fence\n gl0 flush\n+gl1 wait f\n"
                 "2gl1 check t\n"},
    {RULE_CL_2,
     " buffer b 16\n1cl0 fill b\n cl0 signal e\n cl0 flush\n+cl1 wait e\n2cl1 check b\n"},
    {RULE_CL_2, "1cl0 signal e\n+cl0 flush\n2cl1 wait e via=list\n"},
    {RULE_CL_2, " buffer b 16\n1cl0 fill b\n cl0 signal e\n cl0 flush\n-cl1 wait e via=list\n"
                "+cl1 wait e via=device\n cl1 finish\n2cl2 check b\n"},
    {RULE_CL_4, CL_HOST " cl0 acquire b\n cl0 fill b\n-cl0 finish\n1cl0 release b\n+cl0 finish\n"
                        "2gl0 check b\n"},
    {RULE_CL_5, CL_HOST " cl0 acquire b\n1cl0 release b\n+cl0 acquire b\n2cl0 check b\n"},
    {RULE_CL_10, " image t r8ui 2d 4x4\n image u r8ui 2d 4x4\n"
                 "!cl0 launch add t[0:1,0:1] -> t[2:3,2:3]\n"
                 "+cl0 launch add t[0:1,0:1] -> u[2:3,2:3]\n"},
    {RULE_CU_3, " buffer b 16\n-cu0 signal e\n1cu0 fill b\n+cu0 signal e\n cu1 wait e\n"
                "2cu1 check b\n"},
    {RULE_CU_3, " timeline cu2 context=1\n buffer b 16\n1cu0 fill b\n-cu2 finish via=context\n"
                "+cu1 finish via=context\n2cu1 check b\n"},
    {RULE_CU_6, " buffer b 16\n!cu0 launch xor b[0:8] -> b[4:12]\n+cu0 launch xor b[0:8]\n"},
    {RULE_CUGL_2, CUDA_GL " cu0 acquire b\n1cu0 release b\n+cu0 acquire b\n2cu0 check b\n"},
    {RULE_CUGL_2, CUDA_GL "+cu0 acquire b\n2cu0 release b\n"},
    {RULE_CUGL_3, CUDA_GL "1cu0 acquire b\n+cu0 signal e\n+cu1 wait e\n2cu1 check b\n"},
    {RULE_CUGL_4, CUDA_GL "1gl1 check b\n+gl1 finish\n2cu0 acquire b\n"},
    {RULE_CUGL_4, CUDA_GL "1gl1 fill b\n gl1 finish\n+gl0 rebind b\n2cu0 acquire b\n"},
    {RULE_CUGL_4, CUDA_GL " cu0 acquire b\n cu0 fill b\n1cu0 release b\n+gl0 finish\n"
                          "2gl1 check b\n"},
    {RULE_CUGL_5, CUDA_GL " cu1 acquire b\n cu1 finish\n1cu1 fill b\n+cu1 finish\n"
                          "2cu0 release b\n"},
    {RULE_CUGL_5, CUDA_GL " cu0 acquire b\n cu0 fill b\n1cu0 release b\n+gl0 check b\n"
                          "2cu1 acquire b\n"},
    {RULE_FMT_12, " buffer b 16\n!gl0 copy b[0:8] -> b[7:15]\n+gl0 copy b[0:8] -> b[8:16]\n"},
    {RULE_FMT_12, " image t r8ui 2d 4x4\n!cu0 copy t[0:2,0:2] -> t[1:3,1:3]\n"
                  "+cu0 copy t[0:2,0:2] -> t[1:3,2:4]\n"},
    {RULE_CLGL_5, CL_GL " timeline gl1 group=1\n1gl1 signal f\n gl1 flush\n!cl0 wait f "
                        "via=host\n+gl1 wait f via=host\n"},
    {RULE_CLEGL_4, CL_EGL " gl0 signal f via=egl-fence\n gl0 flush\n2cl0 wait f via=list\n+cl0 "
                          "acquire t\n1cl0 signal e\n"},
    {RULE_GL_5, IMPORTED
     "1gl0 launch add b\n+gl0 barrier all\n2gl0 signal s via=semaphore list=b\n gl0 barrier all\n"},
    {RULE_GL_9,
     IMPORTED "1gl1 fill b\n gl1 finish\n+gl0 rebind b\n2gl0 signal s via=semaphore list=b\n"},
    {RULE_GL_10,
     CL_GL_IMAGE " cl0 acquire t\n cl0 fill t\n1cl0 release t via=implicit\n gl0 finish\n-gl1 "
                 "rebind t\n cl0 finish\n+gl1 rebind t\n2gl1 check t via=get-image\n"},
    {RULE_GL_11,
     " buffer b 16\n buffer c 16\n!gl0 copy b[0:8] -> b[8:16] via=map\n+gl0 copy b -> c via=map\n"},
    {RULE_GL_11, GL_BUFFER "1gl0 check b via=map\n+gl0 finish\n2gl1 check b\n"},
    {RULE_GL_11, GL_BUFFER "1gl0 check b\n+gl0 finish\n2gl1 check b via=map\n"},
    {RULE_GL_11, GL_BUFFER "1gl0 check b via=map\n+gl0 finish\n2gl1 check b via=map\n"},
    {RULE_GL_11, GL_BUFFER " buffer c 16 on=gl0\n1gl0 copy b -> c via=map\n gl0 signal f\n"
                           " gl0 flush\n gl0 check b\n+gl1 wait f\n2gl1 check b via=read\n"},
    {RULE_LIFE_1, GL_BUFFER "1gl1 rebind b\n+gl1 finish\n2gl0 fill b via=recreate\n"},
    {RULE_LIFE_1, GL_BUFFER "1gl0 fill b via=recreate\n+gl0 finish\n2gl1 rebind b\n"},
    {RULE_SYNC_3, "1gl0 signal f via=native-fence\n+gl0 flush\n2gl0 wait f\n"},
    {RULE_MOD_3, " image t r8ui 2d 4x4 bridge=cl-egl,cuda-egl\n1cl0 acquire t\n+cl0 release t\n "
                 "cl0 finish\n2cu0 check t\n"},
    {RULE_CLGL_2, CL_GL "+cl0 acquire b\n2cl0 check b\n"},
    {RULE_CLGL_3, CL_GL "1gl0 fill b\n-gl0 flush\n+gl0 finish\n2cl0 acquire b\n"},
    {RULE_CLGL_4, CL_GL "1gl1 fill b\n+gl1 finish\n2cl0 acquire b via=implicit\n"},
    {RULE_CLGL_4, CL_GL "1gl1 fill b\n gl1 signal f\n gl1 flush\n gl0 wait f\n+gl0 check b\n2cl0 "
                        "acquire b via=implicit\n"},
    {RULE_CLGL_5,
     CL_GL " gl0 signal f\n gl0 flush\n2cl0 wait f via=list\n+cl0 acquire b\n1cl0 signal e\n"},
    {RULE_CLGL_6, CL_GL " cl1 acquire b\n cl1 finish\n1cl1 fill b\n+cl1 finish\n2cl0 release b\n"},
    {RULE_CLGL_7,
     CL_GL " cl0 acquire b\n cl0 fill b\n-cl0 finish\n1cl0 release b\n+cl0 finish\n2gl0 check b\n"},
    {RULE_CLGL_8, CL_GL " cl0 acquire b\n cl0 fill b\n1cl0 release b via=implicit\n+gl0 check b\n "
                        "gl0 finish\n2gl1 check b\n"},
    {RULE_CLGL_8, CL_GL " cl0 acquire b\n cl0 fill b\n1cl0 release b via=implicit\n-gl0 finish\n "
                        "gl0 check b\n+gl0 finish\n2gl1 check b\n"},
    {RULE_CLGL_9, CL_GL
     " cl0 acquire b\n+cl0 release b\n1cl0 signal e via=last-command\n cl0 flush\n2gl0 wait e\n"},
    {RULE_CLEGL_2, CL_EGL "+cl0 acquire t\n2cl0 check t\n"},
    {RULE_CLEGL_3, CL_EGL "1gl0 fill t\n+gl0 finish\n2cl0 acquire t\n"},
    {RULE_CLEGL_4, CL_EGL " timeline cl1 context=1\n1gl0 signal f via=egl-fence\n gl0 flush\n!cl1 "
                          "wait f via=host\n+cl0 wait f via=host\n"},
    {RULE_CLEGL_5, CL_EGL " cl0 acquire t\n1cl0 release t\n+cl0 finish\n2gl0 check t\n"},
    {RULE_CLEGL_6, CL_EGL " cl0 acquire t\n+cl0 release t\n1cl0 signal e via=last-command\n cl0 "
                          "flush\n2gl0 wait e via=egl-device\n"},
    {RULE_CUEGL_2, CUDA_EGL "1gl0 fill t\n-gl0 flush\n+gl0 finish\n2cu0 check t\n"},
    {RULE_CUEGL_4, CUDA_EGL "1cu0 fill t\n+cu0 finish\n2gl0 check t\n"},
    {RULE_STR_3, STREAM " cu0 release u\n+cu1 acquire u\n2cu0 release v\n"},
    {RULE_STR_3, STREAM "+cu0 release u\n2cu1 acquire u\n"},
    {RULE_STR_8, STREAM "1cu0 release u\n+cu1 acquire u\n2cu1 check u\n"},
    {RULE_STR_8, " timeline cu1 context=1\n timeline cu2 context=1\n stream s argb 2x2 from=cu0 "
                 "to=cu1\n frame u s\n cu0 release u\n1cu1 acquire u\n+cu1 finish\n2cu2 check u\n"},
    {RULE_STR_9, STREAM "1cu0 release u\n!cu0 fill u\n+cu0 fill v\n"},
    {RULE_STR_9, STREAM "1cu2 fill u\n+cu2 finish\n2cu0 release u\n"},
    {RULE_STR_10, STREAM " cu0 release u\n cu1 acquire u\n1cu1 release u\n cu0 release v\n cu1 "
                         "acquire v\n+cu1 release v\n2cu0 acquire u\n"},
    {RULE_EXT_3,
     IMPORTED " gl0 finish\n+gl0 signal s via=semaphore list=b\n+cu0 wait s\n2cu0 check b\n"},
    {RULE_EXT_3,
     IMPORTED "1gl0 signal s via=semaphore list=b\n gl0 finish\n+cu0 wait s\n2cu0 check b\n"},
    {RULE_EXT_4, IMPORTED " gl0 signal s via=semaphore list=b\n1cu0 wait s\n cu0 signal r "
                          "via=semaphore\n-gl0 wait r\n+gl0 wait r list=b\n2gl0 check b\n"},
    {RULE_EXT_5,
     IMPORTED "1cu0 signal s via=semaphore\n+cu0 wait s\n2cu0 signal s via=semaphore\n"},
    {RULE_EXT_5, IMPORTED "1cu0 signal s via=semaphore\n gl0 wait s\n!cu1 wait s\n"},
    {RULE_EXT_5, IMPORTED " gl0 signal s via=semaphore\n1cu0 wait s\n cu0 signal s via=semaphore\n"
                          "+cu0 finish\n2gl0 wait s\n"},
    {RULE_EXT_5, IMPORTED
     " cu0 signal s via=semaphore\n1cu1 wait s\n+cu1 finish\n2cu0 signal s via=semaphore\n"},
    {RULE_EXT_5, IMPORTED "1cl0 signal s via=semaphore\n+cl0 flush\n2gl0 wait s\n"},
    {RULE_EXT_6, IMPORTED TO_CUDA
     "1cu0 fill b\n-cu1 signal r via=semaphore\n+cu0 signal r via=semaphore\n2gl0 wait r list=b\n"},
    {RULE_EXT_7,
     IMPORTED " gl0 signal s via=semaphore list=b\n1cl0 wait s\n+cl0 acquire b\n2cl0 check b\n"},
    {RULE_EXT_9,
     " buffer b 16 bridge=opaque-fd share=mapped\n1gl0 fill b\n+gl0 finish\n2host check b\n"},
    {RULE_DMA_3, " image t r8 2d 4x4 bridge=dma-buf\n1gl0 check t\n+gl0 finish\n2host fill t\n"},
    {RULE_CL_1, ANY_ORDER "1cl0 fill a\n-cl0 flush\n+cl0 barrier\n2cl0 check a\n"},
    {RULE_CL_1, ANY_ORDER "1cl0 check a\n cl0 signal e\n+cl0 wait e via=list\n2cl0 fill a\n"},
    {RULE_CL_1, ANY_ORDER "1cl0 fill a\n cl0 signal e via=last-command\n-cl0 wait e via=list\n"
                          "+cl0 wait e via=device\n cl0 fill c\n2cl0 check a\n"},
    {RULE_CL_1, ANY_ORDER "1cl0 fill a\n cl0 fill c\n-cl0 signal e via=last-command\n"
                          "+cl0 signal e via=marker\n cl0 wait e via=host\n2cl0 check a\n"},
    {RULE_CL_1,
     ANY_ORDER " cl0 signal e\n1cl0 fill a\n-cl0 wait e via=list\n cl0 barrier\n2cl0 check a\n"},
    {RULE_CL_1,
     ANY_ORDER " cl0 signal e\n1cl0 fill a\n cl0 wait e via=device\n+cl0 finish\n2cl0 check a\n"},
    {RULE_CL_1, ANY_ORDER " buffer d 16\n1cl0 fill a\n cl0 signal e\n+cl0 wait e via=list\n"
                          "2cl0 launch add a -> c via=with-next\n cl0 launch add a -> d\n"},
    {RULE_CL_1, ANY_ORDER CL_HOST "1cl0 acquire b\n+cl0 barrier\n2cl0 check b\n"},
    {RULE_CL_1, ANY_ORDER CL_GL
     " cl0 acquire b\n cl0 barrier\n1cl0 fill b\n+cl0 barrier\n2cl0 release b via=implicit\n"},
    {RULE_CL_1, ANY_ORDER IMPORTED
     " gl0 signal s via=semaphore list=b\n1cl0 wait s\n+cl0 barrier\n2cl0 acquire b\n"},
    {RULE_CL_2, ANY_ORDER " cl0 signal d\n1cl0 fill a\n-cl0 wait d via=list\n cl0 signal e\n cl0 "
                          "flush\n cl1 wait e\n2cl1 check a\n"},
    {RULE_CU_1, LEGACY
     "-timeline cu1 kind=priority\n+timeline cu1 kind=blocking\n1cu0 fill a\n2cu1 check a\n"},
    {RULE_CU_1, LEGACY "+timeline cu1 kind=per-thread\n1cu1 check a\n2cu0 fill a\n"},
    {RULE_CU_1, LEGACY " timeline cu1 kind=blocking\n timeline cu2 kind=per-thread\n buffer c 16\n"
                       "1cu1 fill a\n-cu0 signal e\n+cu0 fill c\n2cu2 check a\n"},
    {RULE_CU_1, LEGACY " timeline cu1 kind=blocking\n buffer c 16\n1cu1 fill a\n+cu0 fill c\n cu0 "
                       "finish\n2cu2 check a\n"},
    /* A wait on the device counts only for the objects of its own bridge. */
    {RULE_CL_4, CL_GL " buffer h 16 bridge=cl-host\n cl0 acquire b\n cl0 acquire h\n1cl0 release "
                      "h\n cl0 release b\n cl0 signal e via=last-command\n cl0 flush\n-gl0 wait "
                      "e\n+gl0 wait e via=host\n gl0 check b\n2gl0 check h\n"},
    {RULE_CLEGL_3, CL_GL CL_EGL "1gl0 fill t\n gl0 signal f\n gl0 flush\n-cl0 wait f "
                                "via=list\n+cl0 wait f via=host\n cl0 acquire b\n2cl0 acquire t\n"},
    {RULE_CLGL_3, CL_GL CL_EGL "1gl0 fill b\n gl0 signal f via=egl-fence\n gl0 flush\n-cl0 wait f "
                               "via=list\n+cl0 wait f via=host\n cl0 acquire t\n2cl0 acquire b\n"},
    {RULE_CUEGL_2, IMPORTED CUDA_EGL
     "1gl0 fill t\n+gl0 finish\n gl0 signal s via=semaphore\n cu0 wait s\n2cu0 check t\n"},
    {RULE_EXT_6,
     IMPORTED CUDA_EGL TO_CUDA " cu0 signal r via=semaphore\n1cu0 fill b\n cu0 signal e\n-gl0 wait "
                               "e\n+gl0 wait e via=host\n2gl0 wait r list=b\n"},
};

/* These rules promise something, and ask nothing that another rule does not. */
static const Twins promises[] = {
    {RULE_FMT_6, " image t r8 2d 4x4\n+gl0 fill t\n"},
    {RULE_FMT_5, " image t r8 2d 4x4\n+gl0 fill t excess=0.5 via=clear-attachment\n"},
    {RULE_FMT_14, " image t r8 2d 4x4\n cl0 fill t via=clear\n+cl0 fill t excess=0.5 via=clear\n"},
    {RULE_CL_11,
     " buffer b 64 on=cl0\n cl0 fill b churn=early-event\n+cl0 fill b churn=late-event\n"},
    {RULE_CL_13, " buffer b 64 on=cl0\n cl0 fill b\n+cl0 fill b churn=callback\n"},
    {RULE_CLEGL_7, CL_EGL " gl0 signal f via=egl-fence\n gl0 flush\n cl0 wait f via=list\n"
                          " cl0 acquire t\n+cl0 wait f via=host\n"},
    {RULE_EXT_9, " image t r8ui 2d 4x4 bridge=opaque-fd share=mapped\n+host check t\n"},
    {RULE_EXT_10, IMPORTED " image t r8ui 2d 4x4 bridge=opaque-fd on=gl0,cl0\n"
                           " gl0 signal s via=semaphore list=b,t\n cl0 wait s\n cl0 acquire b\n"
                           " cl0 acquire t\n cl0 check b\n+cl0 check t\n"},
    {RULE_EXT_11, IMPORTED " gl0 stall 1ms\n+cu0 stall 1ms\n cu0 signal s via=semaphore\n"
                           " cu0 stall 1ms\n gl0 wait s\n"},
    {RULE_STR_12, " stream s yuv420 4x4 from=cu0 to=cu1 memory=pitch\n frame f s\n cu0 fill f.y\n"
                  "+cu0 fill f.u\n"},
    {RULE_FMT_7, " image t r8_snorm 2d 4x4\n+gl0 fill t\n"},
    {RULE_FMT_8, " image t srgb8_alpha8 2d 4x4\n+gl0 fill t\n"},
    {RULE_FMT_9, " image t r16f 2d 4x4\n+gl0 fill t\n"},
    {RULE_GL_14, CL_HOST " gl0 check b[0:8]\n+host fill b[8:16]\n"},
    {RULE_GL_15, LAYERS " gl0 fill t.layer0\n+gl1 fill t.layer1\n"},
    {RULE_CL_12, SUB_BUFFERS " cl0 fill low\n+cl1 fill high\n"},
    {RULE_CU_7, " buffer b 16\n cu0 fill b[0:8]\n+cu1 fill b[8:16]\n"},
    {RULE_VIEW_1, " buffer b 64 on=cl0\n view w sub-buffer b[0:32]\n+cl0 fill w\n"},
    {RULE_LIFE_1, " buffer b 64\n+gl0 fill b via=recreate\n"},
    {RULE_LIFE_4, " buffer b 64\n+gl0 fill b via=respecify\n"},
    {RULE_LIFE_8, " buffer b 64 on=cl0\n+cl0 fill b via=recreate\n"},
    {RULE_LIFE_11, " buffer b 64 bridge=cuda-gl\n+cu0 acquire b churn=share\n"},
    {RULE_LIFE_5, " buffer b 64 bridge=cuda-gl\n+gl0 fill b via=respecify\n"},
    {RULE_CUGL_7, " buffer b 64 bridge=cuda-gl\n cu0 acquire b\n+cu0 fill b churn=discard\n"},
    {RULE_LIFE_10,
     " image t r8 2d 4x4 bridge=gl-gl share=egl-image\n+gl0 fill t via=recreate churn=orphan\n"},
    {RULE_LIFE_12, " buffer b 64 on=cl0\n+cl0 fill b churn=queue\n"},
    {RULE_CL_9, " image t rgba32ui 2d 4x4\n+cl0 launch add t via=read-write\n"},
    {RULE_CUEGL_3, CUDA_EGL " gl0 signal f via=egl-fence\n gl0 flush\n+cu0 wait f\n"},
    {RULE_CUEGL_5, CUDA_EGL " cu0 signal e\n+gl0 wait e\n"},
};

typedef struct {
    Text body;
    uint32_t earlier, refused; /* lines, or 0 */
} Twin;

static Twin extract(const char *lines, const char *marks) {
    Twin twin = {0};
    uint32_t number = 1;
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        if (!strchr(marks, *lines))
            continue;
        text_append(&twin.body, lines + 1, (size_t)(end - lines));
        number++;
        if (*lines == '1')
            twin.earlier = number;
        if (*lines == '2' || *lines == '!')
            twin.refused = number;
    }
    return twin;
}

static void expect_quoted(const Program *program, uint32_t index, uint32_t line,
                          const Error *error) {
    EXPECT(line == (index == NO_STEP ? 0 : program->steps[index].line), "wanted line %u in: %s",
           line, error->message);
    if (!line)
        return;
    Text quote = {0};
    text_format(&quote, "line %u: ", line);
    print_step(program, &program->steps[index], &quote);
    EXPECT(strstr(error->message, quote.bytes), "no '%s' in: %s", quote.bytes, error->message);
    text_free(&quote);
}

static void each_racy_program_is_refused_by_its_rule(void **state) {
    (void)state;
    for (const Twins *pair = twins; pair < twins + COUNT_OF(twins); pair++) {
        Twin racy = extract(pair->lines, " -12!");
        Program program = valid_program(racy.body.bytes);
        Violation violation;
        Error error;
        EXPECT(!legality_check(&program, &violation, NULL), "legal:\n%s", racy.body.bytes);
        assert_false(legality_explain(&program, &error));
        EXPECT(violation.rule == pair->rule && strstr(error.message, rules[pair->rule].id),
               "wanted %s: %s\n%s", rules[pair->rule].id, error.message, racy.body.bytes);
        const char *cited =
            strstr(error.message, rules[pair->rule].id) + strlen(rules[pair->rule].id);
        assert_int_equal(string_starts_with(cited, " (policy)"), rules[pair->rule].policy);
        assert_int_equal(error.line, racy.refused);
        expect_quoted(&program, violation.step, racy.refused, &error);
        expect_quoted(&program, violation.other, racy.earlier, &error);
        program_free(&program);
        text_free(&racy.body);
    }
}

static void each_twin_is_legal_and_works(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(twins); i++) {
        Twin legal = extract(twins[i].lines, " +12");
        Program program = legal_program(legal.body.bytes);
        EXPECT(simulate_program(&program, i, 100) == SIMULATION_AGREES, "fails:\n%s",
               legal.body.bytes);
        program_free(&program);
        text_free(&legal.body);
    }
}

static bool relies_on(const Twins *pair, const char *marks) {
    Twin twin = extract(pair->lines, marks);
    Program program = legal_program(twin.body.bytes);
    Plan plan;
    plan_build(&plan, &program, CHECK_END);
    bool relies = plan.rules >> pair->rule & 1U;
    plan_free(&plan);
    program_free(&program);
    text_free(&twin.body);
    return relies;
}

static void a_plan_lists_the_promises_that_it_relies_on(void **state) {
    (void)state;
    for (const Twins *pair = promises; pair < promises + COUNT_OF(promises); pair++)
        EXPECT(relies_on(pair, " +") && !relies_on(pair, " "), "%s", rules[pair->rule].id);
}

static void reads_that_change_no_state_need_no_order(void **state) {
    (void)state;
    static const char *const bodies[] = {
        GL_BUFFER "gl0 check b via=read\ngl1 check b\n",
        GL_BUFFER "gl0 check b via=map\ngl1 rebind b\n",
        GL_BUFFER "gl1 rebind b\ngl0 fill b via=respecify\n",
        "buffer b 16 on=cl0\ncl0 check b via=map\ncl1 check b via=map\ncl2 check b\n",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        Program program = legal_program(bodies[i]);
        EXPECT(simulate_program(&program, i, 100) == SIMULATION_AGREES, "fails:\n%s", bodies[i]);
        program_free(&program);
    }
}

static void a_refusal_says_when_the_regions_are_disjoint(void **state) {
    (void)state;
    static const struct {
        const char *steps;
        bool disjoint;
    } cases[] = {
        {"cl0 fill b[0:8]\ncl1 fill b[8:16]\n", true},
        {"cl0 fill b[0:9]\ncl1 fill b[8:16]\n", false},
        {"cl0 check b[0:8]\ncl1 copy b[0:8] -> b[8:16]\n", true},
        {"cl0 check b[8:9]\ncl1 copy b[0:8] -> b[8:16]\n", false},
        {"image t r8 2d 4x4\ncu0 fill t[0:2,0:4]\ncu1 fill t[2:4,0:4]\n", true},
        {"image t r8 2d 4x4\ncu0 fill t[0:3,0:4]\ncu1 fill t[2:4,3:4]\n", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *body = string_format("buffer b 16\n%s", cases[i].steps);
        Program program = valid_program(body);
        Error error;
        assert_false(legality_explain(&program, &error));
        EXPECT(!strstr(error.message, "rule MOD-2 (policy)") == !cases[i].disjoint, "%s",
               error.message);
        program_free(&program);
        free(body);
    }
}

static void leaks_and_a_lack_of_memory_are_faults_by_policy(void **state) {
    (void)state;
    assert_true(rules_of_signature("leak:clCreateImage:references") == (RuleSet)1 << RULE_LIFE_16);
    assert_true(rules_of_signature("error:glBufferData:GL_OUT_OF_MEMORY") == (RuleSet)1
                                                                                 << RULE_MOD_8);
    assert_true(rules_of_signature("error:clFinish:CL_OUT_OF_RESOURCES") == (RuleSet)1
                                                                                << RULE_MOD_8);
    assert_true(rules_of_signature("error:glBufferData:GL_INVALID_VALUE") == 0);
    assert_true(rules_of_signature("error:glBufferData:GL_OUT_OF_MEMORY-for-size") == 0);
    assert_true(rules[RULE_LIFE_16].policy && rules[RULE_MOD_8].policy);
}

static void every_rule_that_can_refuse_has_twins(void **state) {
    (void)state;
    /* These have tests of their own. */
    RuleSet covered =
        (RuleSet)1 << RULE_MOD_2 | (RuleSet)1 << RULE_MOD_8 | (RuleSet)1 << RULE_LIFE_16;
    for (size_t i = 0; i < COUNT_OF(promises); i++)
        covered |= (RuleSet)1 << promises[i].rule;
    for (size_t i = 0; i < COUNT_OF(twins); i++)
        covered |= (RuleSet)1 << twins[i].rule;
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        EXPECT(covered >> rule & 1U, "%s has no racy program", rules[rule].id);
}

static void a_refusal_gives_the_round_and_the_missing_barrier(void **state) {
    (void)state;
    Program program = valid_program("buffer b 16\nrepeat 3\ngl0 launch add b\ndone\n");
    Error error;
    assert_false(legality_explain(&program, &error));
    assert_non_null(strstr(error.message, "(in round 2)"));
    assert_non_null(strstr(error.message, "it needs 'barrier shader-storage'"));
    program_free(&program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_racy_program_is_refused_by_its_rule),
        cmocka_unit_test(each_twin_is_legal_and_works),
        cmocka_unit_test(a_plan_lists_the_promises_that_it_relies_on),
        cmocka_unit_test(reads_that_change_no_state_need_no_order),
        cmocka_unit_test(a_refusal_says_when_the_regions_are_disjoint),
        cmocka_unit_test(leaks_and_a_lack_of_memory_are_faults_by_policy),
        cmocka_unit_test(every_rule_that_can_refuse_has_twins),
        cmocka_unit_test(a_refusal_gives_the_round_and_the_missing_barrier),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
