<?xml version="1.0" encoding="UTF-8"?>
<!-- For the processes that take clouds or images. It asks publishers for UDP: their shared memory
     holds 512 kB by default, and a larger message overwrites itself before it has been read. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="ocular_safety_large_messages" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList>
        <locator><udpv4/></locator>
      </defaultUnicastLocatorList>
    </rtps>
  </participant>
</profiles>
