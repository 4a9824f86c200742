// Boost.MySQL is compiled here, once.
#include <boost/mysql/src.hpp>
