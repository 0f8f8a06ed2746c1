// libdmlc reading every record of a file, through its own file stream. Prints how many there are.
#include <dmlc/io.h>
#include <dmlc/recordio.h>

#include <iostream>
#include <memory>
#include <string>

int main(int, char **argv) {
  std::unique_ptr<dmlc::Stream> stream(dmlc::Stream::Create(argv[1], "r"));
  dmlc::RecordIOReader reader(stream.get());
  size_t count = 0;
  for (std::string payload; reader.NextRecord(&payload);) count++;
  std::cout << count;
}
